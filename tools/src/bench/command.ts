// The time and memory that `cuguard generate` takes.
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { captureOutput, packageRoot } from '@cuguard/core';
import { toolkitHeaders } from '../toolkit-headers.ts';
import { CUGUARD, runMeasured } from './run-measured.ts';
import { median, timeInTurn } from './statistics.ts';

const ROUNDS = 9;

export function commandCost(work: string, nvcc: string): string {
  const cwd = path.join(work, 'project');
  mkdirSync(cwd);
  writeFileSync(
    path.join(cwd, 'with-kernels.json'),
    JSON.stringify({ out: 'kernels', kernels: [path.join(packageRoot, 'examples/faults/launchers/kernels.cu')] }),
  );
  const node = (...args: string[]) => captureOutput({ program: process.execPath, args, cwd }, 'generate');
  const generate = [CUGUARD, 'generate'];

  const fresh = (name: string, ...flags: string[]) => {
    const task = {
      name,
      megabytes: 0,
      run: () => {
        task.megabytes = Math.max(task.megabytes, runMeasured(cwd, ['generate', '--out', 'fresh', ...flags]));
        rmSync(path.join(cwd, 'fresh'), { recursive: true });
      },
    };
    const milliseconds = median(timeInTurn([task], 3)[0]?.samples ?? []);
    const verdict = milliseconds <= 5000 && task.megabytes <= 500 ? 'met' : 'MISSED';
    return `  ${name.padEnd(34)}${milliseconds.toFixed(0).padStart(6)} ms  ${task.megabytes.toFixed(0)} MB  target 5 s and 500 MB ${verdict}`;
  };

  const tasks = [
    { name: 'node -e 0', run: () => node('-e', '0') },
    { name: 'rerun, all libraries', run: () => node(...generate) },
    { name: 'rerun, with a config and kernels', run: () => node(...generate, '--config', 'with-kernels.json') },
  ];
  for (const { run } of tasks) run();
  const reruns = timeInTurn(tasks, ROUNDS).map(({ name, samples }) => ({ name, milliseconds: median(samples) }));
  const budget = 3 * (reruns[0]?.milliseconds ?? NaN) + 200;
  const rerunLines = reruns.map(({ name, milliseconds }, index) => {
    const verdict = `  ${(milliseconds / budget).toFixed(2)}x the target of ${budget.toFixed(0)} ms ${milliseconds <= budget ? 'met' : 'MISSED'}`;
    return `  ${name.padEnd(34)}${milliseconds.toFixed(0).padStart(6)} ms${index === 0 ? '' : verdict}`;
  });
  return [
    'cuguard generate',
    fresh('all libraries'),
    fresh('all libraries, with --toolkit', '--toolkit', path.resolve(toolkitHeaders(nvcc), '..')),
    ...rerunLines,
  ].join('\n');
}
