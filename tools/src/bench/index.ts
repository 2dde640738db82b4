// Measures cuguard beside plain CUDA. Every ratio is between things timed in turn within this one run.
import { mkdtempSync, rmSync } from 'node:fs';
import { cpus, tmpdir } from 'node:os';
import path from 'node:path';
import { generate } from '@cuguard/api';
import { findToolkit } from '@cuguard/catalog';
import { InputError, captureOutput } from '@cuguard/core';
import { runTool } from '../run-tool.ts';
import { auditCost } from './audit.ts';
import { commandCost } from './command.ts';
import { cpuBackendCost } from './cpu.ts';
import { fenceCost } from './fence.ts';
import { launchCost, launchMemory } from './launches.ts';
import { SOURCES, checkCost, compileTime } from './native.ts';
import { pointerCost } from './pointers.ts';
import { runCost } from './run.ts';
import { templateCost } from './templates.ts';
import { trainingCost } from './training.ts';

const PARTS = new Map<string, (work: string, nvcc: string) => string | Promise<string>>([
  ['templates', templateCost],
  ['pointers', pointerCost],
  ['launch', launchCost],
  ['memory', launchMemory],
  ['cpu', cpuBackendCost],
  ['check', checkCost],
  ['compile', compileTime],
  ['generate', commandCost],
  ['audit', auditCost],
  ['run', runCost],
  ['training', trainingCost],
  ['fence', fenceCost],
]);

await runTool(async () => {
  const parts = (process.argv.length > 2 ? process.argv.slice(2) : [...PARTS.keys()]).map((name) => {
    const part = PARTS.get(name);
    if (!part)
      throw new InputError(`there is no benchmark named ${name}. Choose from: ${[...PARTS.keys()].join(', ')}`);
    return part;
  });
  const { nvcc } = findToolkit();
  const work = mkdtempSync(path.join(tmpdir(), 'cuguard-bench-'));
  try {
    await generate({ cwd: work, out: '.', kernels: [path.join(SOURCES, 'kernels.cu')] });
    const release = /release ([\d.]+)/.exec(
      captureOutput({ program: nvcc, args: ['--version'] }, 'give its version'),
    )?.[1];
    console.log(`CUDA ${release}, Node ${process.versions.node}, ${cpus()[0]?.model}`);
    for (const part of parts) console.log(`\n${await part(work, nvcc)}`);
  } finally {
    rmSync(work, { recursive: true });
  }
});
