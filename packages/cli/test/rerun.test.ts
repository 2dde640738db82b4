// Runs that follow, interrupt or overlap another.
import { execFile } from 'node:child_process';
import {
  existsSync,
  readFileSync,
  readdirSync,
  readlinkSync,
  rmSync,
  statSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { listFiles } from '@cuguard/core';
import { CUGUARD, contentsOf, cuguard, scratch } from '@cuguard/tools/testing';
import { expect, test } from 'vitest';

const SMALL = ['generate', '--libraries', 'nvrtc'];
const CHANGED = [...SMALL, '--on-failure', 'abort', '--libraries', 'curand'];

// Sends the process a signal just before its Nth call of one function of node:fs.
const INTERRUPTER = `const fs = require('node:fs');
  const [name, nth, signal] = process.env.INTERRUPT.split(' ');
  const real = fs[name];
  let calls = 0;
  fs[name] = (...args) => (++calls === Number(nth) && process.kill(process.pid, signal), real(...args));
  require('node:module').syncBuiltinESMExports();`;

function interrupted(at) {
  const cwd = scratch({ 'interrupt.cjs': INTERRUPTER });
  cuguard(SMALL, { cwd });
  const folder = path.join(cwd, 'include/cuguard');
  const before = contentsOf(folder);
  const { exit } = cuguard(CHANGED, { cwd, env: { INTERRUPT: at, NODE_OPTIONS: '--require ./interrupt.cjs' } });
  expect(exit).toBe(at.split(' ')[2]);
  return { cwd, folder, before };
}

function expectNextRunMends(cwd) {
  expect(cuguard(CHANGED, { cwd }).exit).toBe(0);
  expect(readdirSync(path.join(cwd, 'include'))).toEqual(['cuguard']);
  expect(cuguard([...CHANGED, '--check'], { cwd }).exit).toBe(0);
}

// Seven files are written, so the eighth and ninth renames are those of the folders.
test.for(['linkSync 9', 'writeFileSync 1', 'writeFileSync 5', 'renameSync 2', 'renameSync 8'])(
  'a run killed at %s leaves the old output whole',
  (at) => {
    const { cwd, folder, before } = interrupted(`${at} SIGKILL`);
    expect(contentsOf(folder)).toEqual(before);
    expectNextRunMends(cwd);
  },
);

test('a run killed between the two renames leaves the old output whole beside its place, and the next puts it back', () => {
  const { cwd, folder, before } = interrupted('renameSync 9 SIGKILL');
  expect(existsSync(folder)).toBe(false);
  expect(contentsOf(path.join(cwd, 'include/.cuguard.previous'))).toEqual(before);
  expect(cuguard(SMALL, { cwd }).stdout).toContain('up to date');
  expectNextRunMends(cwd);
});

test.for(['SIGINT', 'SIGTERM'])('%s at that point waits until the new output is whole', (signal) => {
  const { cwd } = interrupted(`renameSync 9 ${signal}`);
  expect(readdirSync(path.join(cwd, 'include'))).toEqual(['cuguard']);
  expect(cuguard([...CHANGED, '--check'], { cwd }).exit).toBe(0);
});

test("a change keeps the other files' times, and the user's own files and links", () => {
  const cwd = scratch({ 'include/cuguard/notes/mine.txt': 'mine' });
  const folder = path.join(cwd, 'include/cuguard');
  symlinkSync('notes/mine.txt', path.join(folder, 'link'));
  cuguard(SMALL, { cwd });
  for (const file of listFiles(folder)) utimesSync(path.join(folder, file), 1, 1);
  expect(cuguard([...SMALL, '--on-failure', 'abort'], { cwd }).exit).toBe(0);
  expect(listFiles(folder).filter((file) => statSync(path.join(folder, file)).mtimeMs !== 1000)).toEqual([
    'detail/settings.h',
  ]);
  expect([readlinkSync(path.join(folder, 'link')), contentsOf(folder)['notes/mine.txt']]).toEqual([
    'notes/mine.txt',
    'mine',
  ]);
});

test('runs at the same time all succeed', async () => {
  const cwd = scratch();
  const start = () =>
    promisify(execFile)(process.execPath, [CUGUARD, ...CHANGED], {
      cwd,
      env: { XDG_CACHE_HOME: cwd },
    });
  await Promise.all([start(), start(), start(), start()]);
  expectNextRunMends(cwd);
});

test('a rerun repeats its warnings, and notices each kind of change even at the same size and time', () => {
  const cwd = scratch({ 'ops.cu': '#include "t.h"\n__global__ void k(real x, int n) {}' });
  const header = path.join(cwd, 'include/cuguard/kernels/ops.hpp');
  const rerun = (file, content) => {
    if (file) writeFileSync(path.join(cwd, file), content);
    if (file) utimesSync(path.join(cwd, file), 1, 1);
    const { stderr } = cuguard([...SMALL, '--kernels', '*.cu'], { cwd });
    return stderr + readFileSync(header, 'utf8');
  };
  expect(rerun()).toContain('real is not declared');
  expect(rerun()).toContain('real is not declared');
  expect(rerun('t.h', 'typedef float real;')).toContain('void k(float x');
  expect(rerun('t.h', 'typedef float lear;')).toContain('real is not declared');
  expect(rerun('ops.cu', '__global__ void k(int a) {}')).toContain('void k(int a)');
  expect(rerun('ops.cu', '__global__ void k(int b) {}')).toContain('void k(int b)');
  rmSync(header);
  expect(rerun()).toContain('void k(int b)');
  rerun('more.cu', '__global__ void more() {}');
  expect(readdirSync(path.dirname(header))).toEqual(['more.hpp', 'ops.hpp']);
});

test('a cache that is damaged or cannot be written does no harm', () => {
  const [cwd, cache] = [scratch({ file: '' }), scratch()];
  cuguard(SMALL, { cwd, env: { XDG_CACHE_HOME: cache } });
  expect(listFiles(cache)).toHaveLength(1);
  writeFileSync(path.join(cache, listFiles(cache)[0]), '{"key":');
  for (const folder of [cache, path.join(cwd, 'file')]) {
    expect(cuguard(SMALL, { cwd, env: { XDG_CACHE_HOME: folder } })).toMatchObject({ exit: 0, stderr: '' });
  }
});
