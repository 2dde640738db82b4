import path from 'node:path';
import { scratch, succeed } from '@cuguard/tools/testing';
import { test } from 'vitest';
import { NPM_FLAGS, env, expectApiExamplesRun, expectEveryCommandRuns, freshClone } from './installing.ts';

test("from a git URL, as a project's dependency, it runs every command and has its API", () => {
  const cwd = scratch({ 'package.json': '{}' });
  succeed('npm', ['install', `git+file://${freshClone()}`, ...NPM_FLAGS], { cwd, env });
  expectEveryCommandRuns(path.join(cwd, 'node_modules/.bin/cuguard'));
  expectApiExamplesRun(cwd);
});
