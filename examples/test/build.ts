import { spawnSync } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { createRequire } from 'node:module';
import { availableParallelism } from 'node:os';
import path from 'node:path';
import { build } from './programs.ts';

function step(program, ...args) {
  const result = spawnSync(program, args, { cwd: path.dirname(import.meta.dirname), encoding: 'utf8' });
  if (result.error) throw result.error;
  if (result.status !== 0) throw new Error(`The native suite did not build:\n${result.stdout}${result.stderr}`);
}

function hasGpu() {
  const probe = path.join(build, 'early_gpu_probe');
  mkdirSync(build, { recursive: true });
  step('nvcc', '-x', 'c++', 'support/gpu_probe.cu', '-o', probe);
  return spawnSync(probe).status === 0;
}

// Builds the whole native suite, once, before its tests.
export function setup() {
  const cmakeJs = createRequire(import.meta.url).resolve('cmake-js/bin/cmake-js');
  const forGpu = process.env.CUGUARD_REQUIRE_GPU === '1' || hasGpu();
  step(process.execPath, cmakeJs, 'configure', `--CDCUGUARD_NO_GPU=${forGpu ? 'OFF' : 'ON'}`);
  step(process.execPath, cmakeJs, 'build', '--parallel', String(availableParallelism()));
}
