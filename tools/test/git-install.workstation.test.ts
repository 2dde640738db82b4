import { mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { packageRoot } from '@cuguard/core';
import { scratch, succeed } from '@cuguard/tools/testing';
import { expect, test } from 'vitest';
import { NPM_FLAGS, blockIn, env, expectEveryCommandRuns, freshClone } from './installing.ts';

test("from a git URL, as a project's dependency, it runs every command and has its API", () => {
  const cwd = scratch({ 'package.json': '{}' });
  succeed('npm', ['install', `git+file://${freshClone()}`, ...NPM_FLAGS], { cwd, env });
  expectEveryCommandRuns(path.join(cwd, 'node_modules/.bin/cuguard'));

  writeFileSync(path.join(cwd, 'use.mts'), blockIn('docs/typescript.md'));
  mkdirSync(path.join(cwd, 'src'));
  writeFileSync(path.join(cwd, 'src/ops.cu'), '__global__ void scale(float* x) {}');
  const tsc = path.join(packageRoot, 'node_modules/typescript/bin/tsc');
  succeed(process.execPath, [tsc, '--strict', '--module', 'nodenext', 'use.mts'], { cwd });
  expect(succeed(process.execPath, ['use.mjs'], { cwd }).stdout).toContain('scale: cuguard/kernels/ops.hpp');
});
