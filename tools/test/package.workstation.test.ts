import { readFileSync, readdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { packageRoot } from '@cuguard/core';
import { scratch, succeed } from '@cuguard/tools/testing';
import { beforeAll, describe, expect, test } from 'vitest';
import { NPM_FLAGS, blocksIn, env, expectApiExamplesRun, expectEveryCommandRuns, freshClone } from './installing.ts';

describe('from `changeset version` and `npm pack` in a fresh clone, installed globally', () => {
  const [clone, prefix] = [freshClone(), scratch()];
  const command = path.join(prefix, 'bin/cuguard');
  const tool = (name) => path.join(packageRoot, 'node_modules/.bin', name);
  const versionIn = (folder) => JSON.parse(readFileSync(path.join(folder, 'package.json'), 'utf8')).version;
  let tarball;

  beforeAll(() => {
    writeFileSync(path.join(clone, '.changeset/trial.md'), "---\n'cuguard': patch\n---\n\nA trial.\n");
    succeed('node', ['tools/install.js'], { cwd: clone, env });
    succeed('npx', ['changeset', 'version'], { cwd: clone, env });
    succeed('npm', ['pack', '--pack-destination', prefix], { cwd: clone, env });
    tarball = path.join(prefix, readdirSync(prefix)[0]);
    succeed('npm', ['install', '--global', '--ignore-scripts', '--prefix', prefix, tarball, ...NPM_FLAGS], {
      cwd: prefix,
      env,
    });
  });

  test('it has the next version, and its changelog', () => {
    expect(versionIn(clone)).not.toBe(versionIn(packageRoot));
    expect(succeed(command, ['--version']).stdout).toBe(`${versionIn(clone)}\n`);
    expect(readFileSync(path.join(prefix, 'lib/node_modules/cuguard/CHANGELOG.md'), 'utf8')).toContain('A trial.');
  });

  test('it passes publint', () => {
    expect(succeed(tool('publint'), ['--strict', tarball]).stdout).toContain('All good');
  });

  test('it runs every command', () => expectEveryCommandRuns(command));

  test("its API does what the manual's examples say", () => expectApiExamplesRun(path.join(prefix, 'lib')));

  test("its Node addon builds through npm and tsc, and does what the manual's example says", () => {
    const cwd = path.join(scratch(), 'my addon');
    const npm = (...args) => succeed('npm', args, { cwd, env }).stdout;
    succeed(command, ['new', cwd, '--template', 'node-addon']);
    writeFileSync(path.join(cwd, 'src/manual.ts'), blocksIn('docs/node.md')[0]);
    npm('install', ...NPM_FLAGS);
    npm('run', 'build:cpu');
    expect(npm('run', 'test:cpu')).toMatch(/ pass 4\n/);
    expect(succeed('node', ['--conditions=cuguard-cpu', 'dist/src/manual.js'], { cwd }).stdout).toBe(
      'x has no index 3\n',
    );
  });
});
