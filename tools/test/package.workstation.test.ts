// Installs cuguard outside the checkout, in each way that a user can, and makes a project with it.
import { cpSync, existsSync, mkdirSync, readFileSync, readdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { packageRoot } from '@cuguard/core';
import { contentsOf, cuguard, scratch, succeed } from '@cuguard/tools/testing';
import { expect, test } from 'vitest';

const NPM_FLAGS = ['--no-audit', '--no-fund', '--prefer-offline'];

// What `npm run` puts in the environment would lead the inner npm back to this checkout.
const env = Object.fromEntries(
  Object.keys(process.env)
    .filter((name) => /^npm_(package|lifecycle|config_(local_prefix|workspace))/.test(name))
    .map((name) => [name, undefined]),
);

/** A git repository with the working tree's files, and nothing built or installed. */
function freshClone() {
  const cwd = scratch();
  const listed = succeed('git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard'], { cwd: packageRoot });
  for (const file of listed.stdout.split('\0').filter((name) => name && existsSync(path.join(packageRoot, name)))) {
    cpSync(path.join(packageRoot, file), path.join(cwd, file));
  }
  const identity = ['-c', 'user.name=test', '-c', 'user.email=test@example.com', '-c', 'commit.gpgsign=false'];
  for (const args of [['init'], ['add', '.'], [...identity, 'commit', '-m', 'Copy']]) succeed('git', args, { cwd });
  return cwd;
}

function expectSameProject(command) {
  const cwd = scratch();
  succeed(command, ['new', 'app'], { cwd });
  expect(succeed(command, ['generate', '--check'], { cwd: path.join(cwd, 'app') }).stdout).toContain('up to date');
  const project = contentsOf(path.join(cwd, 'app'));
  expect(Object.keys(project)).toEqual(expect.arrayContaining(['.gitignore', '.github/workflows/test.yml']));
  // The checkout's project is the one that the command's own tests build, with nvcc and for the CPU.
  const fromCheckout = path.join(scratch(), 'app');
  expect(cuguard(['new', fromCheckout]).exit).toBe(0);
  expect(project).toEqual(contentsOf(fromCheckout));
}

test('from `npm pack` in a fresh clone, installed globally', () => {
  const [clone, prefix] = [freshClone(), scratch()];
  succeed('npm', ['pack', '--pack-destination', prefix], { cwd: clone, env });
  const [tarball] = readdirSync(prefix);
  succeed('npm', ['install', '--global', '--ignore-scripts', '--prefix', prefix, `./${tarball}`, ...NPM_FLAGS], {
    cwd: prefix,
    env,
  });
  expectSameProject(path.join(prefix, 'bin/cuguard'));
});

test("from a git URL, as a project's dependency", () => {
  const cwd = scratch({ 'package.json': '{}' });
  succeed('npm', ['install', `git+file://${freshClone()}`, ...NPM_FLAGS], { cwd, env });
  expectSameProject(path.join(cwd, 'node_modules/.bin/cuguard'));

  // The manual's TypeScript, against the installed types and code.
  const [, code] = /^```ts\n(.*?)^```/ms.exec(readFileSync(path.join(packageRoot, 'docs/typescript.md'), 'utf8'));
  writeFileSync(path.join(cwd, 'use.mts'), code);
  mkdirSync(path.join(cwd, 'src'));
  writeFileSync(path.join(cwd, 'src/ops.cu'), '__global__ void scale(float* x) {}');
  const tsc = path.join(packageRoot, 'node_modules/typescript/bin/tsc');
  succeed(process.execPath, [tsc, '--strict', '--module', 'nodenext', 'use.mts'], { cwd });
  expect(succeed(process.execPath, ['use.mjs'], { cwd }).stdout).toContain('scale: cuguard/kernels/ops.hpp');
});
