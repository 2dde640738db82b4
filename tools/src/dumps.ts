// Records the dumps that the reader's tests open. It needs a GPU. `npm run dumps -- DIR` writes them there instead.
import { spawnSync } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, readFileSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { gzipSync } from 'node:zlib';
import { findToolkit } from '@cuguard/catalog';
import { ToolError, captureOutput, packageRoot } from '@cuguard/core';
import { CUGUARD } from './bench/run-measured.ts';
import { runTool } from './run-tool.ts';

const MODULE = 0x80000007;
const SCENARIOS = 'wild-load wild-store misaligned shared-overrun assert trap stack-overflow called stuck'.split(' ');
const BUILDS = [
  { prefix: '', flags: ['-lineinfo'], scenarios: SCENARIOS },
  { prefix: 'debug-', flags: ['-G'], scenarios: ['called'] },
  { prefix: 'no-lines-', flags: [], scenarios: ['called'] },
];

/** The driver's own modules are most of a small dump, and are not ours to pass on. */
function withOnlyOurModule(dump: Buffer): Buffer {
  const number = (at: number) => Number(dump.readBigUInt64LE(at));
  for (let index = 0; index < dump.readUInt16LE(60); index++) {
    const header = number(40) + 64 * index;
    const contents = dump.subarray(number(header + 24), number(header + 24) + number(header + 32));
    if (dump.readUInt32LE(header + 4) !== MODULE || contents.includes('wild_store')) continue;
    contents.fill(0);
    dump.writeUInt32LE(0, header + 4);
  }
  return dump;
}

await runTool(() => {
  const out = process.argv[2] ?? path.join(packageRoot, 'packages/postmortem/test/dumps');
  const work = mkdtempSync('/tmp/cuguard-dumps-'); // the dumps name it
  try {
    for (const folder of ['run', 'support'])
      cpSync(path.join(packageRoot, 'examples', folder), path.join(work, folder), { recursive: true });
    mkdirSync(out, { recursive: true });
    for (const { prefix, flags, scenarios } of BUILDS) {
      const args = ['-arch=native', ...flags, 'run/faults.cu', '-o', 'faults'];
      captureOutput({ program: findToolkit().nvcc, args, cwd: work }, 'build the example');
      for (const scenario of scenarios) {
        const keep = path.join(work, prefix + scenario);
        const run = [CUGUARD, 'run', '--keep', keep, '--timeout', '3', './faults', scenario];
        const { stdout, stderr } = spawnSync(process.execPath, run, { cwd: work, encoding: 'utf8' });
        const [name] = readdirSync(keep);
        if (!name) throw new ToolError(`${scenario} left no dump:\n${stdout}${stderr}`);
        const dump = withOnlyOurModule(readFileSync(path.join(keep, name)));
        writeFileSync(path.join(out, `${prefix}${scenario}.nvcudmp.gz`), gzipSync(dump, { level: 9 }));
      }
    }
  } finally {
    rmSync(work, { recursive: true });
  }
});
