// Scaffolds a project, builds and runs it, then plants a bug in its kernel and shows it being caught.
import { spawnSync } from 'node:child_process';
import { existsSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { ToolError, captureOutput, packageRoot, runCommand } from '@cuguard/core';
import { type Preset, presetCommands } from '@cuguard/scaffolder';
import { runTool } from './run-tool.ts';

const HEALTHY = 'a * x[i];';
const PLANTED = 'a * x[i + 1];';

function runWithBug(project: string, preset: Preset): { output: string; place: string } {
  const kernel = path.join(project, 'src/saxpy.cu');
  const source = readFileSync(kernel, 'utf8');
  const planted = source.replace(HEALTHY, PLANTED);
  const lines = planted.split('\n');
  const index = lines.findIndex((line) => line.includes(PLANTED));
  const place = `src/saxpy.cu:${index + 1}`;
  console.log(`\n== 2. Plant an off-by-one read at ${place}, then build and run again\n\n${lines[index]}\n`);
  writeFileSync(kernel, planted);
  try {
    captureOutput({ ...presetCommands(preset).build, cwd: project }, 'build the planted bug');
    const { stdout, stderr } = spawnSync(`build/${preset}/bin/demo`, { cwd: project, encoding: 'utf8' });
    return { output: stdout + stderr, place };
  } finally {
    writeFileSync(kernel, source);
  }
}

await runTool(() => {
  const project = path.join(mkdtempSync(path.join(tmpdir(), 'cuguard-demo-')), 'demo');
  console.log(`== 1. cuguard new ${project} --run\n`);
  const args = [path.join(packageRoot, 'dist/cuguard.js'), 'new', project, '--run', '--yes'];
  if (runCommand({ program: process.execPath, args }) !== 0) throw new ToolError('The demo stopped at that error.');

  const onCpu = existsSync(path.join(project, 'build/cpu'));
  const { output, place } = runWithBug(project, onCpu ? 'cpu' : 'default');
  console.log(output);
  if (!output.includes(`${place}, block`)) throw new ToolError('The planted bug was not caught.');
  console.log(
    onCpu
      ? 'Caught, on the CPU backend: no GPU was used. On a GPU, plain CUDA reads past the end here and reports success.'
      : 'Caught. Plain CUDA reads past the end here and reports success.',
  );
  console.log(`\nThe project is in ${project}, with the bug taken out of its source again.`);
});
