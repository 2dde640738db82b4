import { spawnSync } from 'node:child_process';
import { createRequire } from 'node:module';
import { availableParallelism } from 'node:os';
import path from 'node:path';

// Builds the whole native suite, once, before its tests.
export function setup() {
  const cmakeJs = createRequire(import.meta.url).resolve('cmake-js/bin/cmake-js');
  const args = [cmakeJs, 'build', '--parallel', String(availableParallelism())];
  const result = spawnSync(process.execPath, args, { cwd: path.dirname(import.meta.dirname), encoding: 'utf8' });
  if (result.status !== 0) throw new Error(`The native suite did not build:\n${result.stdout}${result.stderr}`);
}
