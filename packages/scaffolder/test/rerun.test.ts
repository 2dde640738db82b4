// Runs that follow, interrupt or overlap another.
import {
  chmodSync,
  chownSync,
  cpSync,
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
import { isUnfinished, listFiles } from '@cuguard/core';
import { generate } from '@cuguard/generator';
import { CUGUARD, contentsOf, cuguard, runLater, scratch } from '@cuguard/tools/testing';
import { expect, test } from 'vitest';

const SMALL = ['generate', '--libraries', 'nvrtc'];
const CHANGED = ['generate', '--on-failure', 'abort', '--libraries', 'curand'];

// Before each call of node:fs that changes the disk, this copies the current folder as a kill would leave it.
const SNAPSHOTS = `const fs = require('node:fs');
  const { execFileSync } = require('node:child_process');
  let step = 0;
  for (const name of ['mkdirSync', 'writeFileSync', 'chmodSync', 'chownSync', 'renameSync', 'rmSync', 'rmdirSync']) {
    const real = fs[name];
    fs[name] = (...args) => {
      if (fs.existsSync(args[0]) || name !== 'rmSync')
        execFileSync('cp', ['-a', '.', process.env.SNAPSHOTS + '/' + step++]);
      return real(...args);
    };
  }
  require('node:module').syncBuiltinESMExports();`;

/** Runs JavaScript in the command's process just before its Nth rename, which comes after a temporary file is written. */
function beforeRename(nth, code) {
  const script = `const fs = require('node:fs');
    const real = fs.renameSync;
    let calls = 0;
    fs.renameSync = (from, to) => {
      if (to.startsWith(process.cwd()) && ++calls === ${nth}) { ${code} }
      real(from, to);
    };
    require('node:module').syncBuiltinESMExports();`;
  return { NODE_OPTIONS: `--require ${scratch({ 'hook.cjs': script })}/hook.cjs` };
}

const KILL = "process.kill(process.pid, 'SIGKILL')";

function outputOf(args) {
  const cwd = scratch();
  expect(cuguard(args, { cwd }).exit).toBe(0);
  return contentsOf(cwd);
}

test('a run that ends at any step leaves only whole files, and the next run finishes it', async () => {
  const [before, after] = [outputOf(SMALL), outputOf(CHANGED)];
  const [cwd, snapshots] = [scratch(before), scratch()];
  const env = { SNAPSHOTS: snapshots, NODE_OPTIONS: `--require ${scratch({ 'hook.cjs': SNAPSHOTS })}/hook.cjs` };
  expect(cuguard(CHANGED, { cwd, env }).exit).toBe(0);
  expect(readdirSync(snapshots).length).toBeGreaterThan(15);
  for (const step of readdirSync(snapshots)) {
    const folder = path.join(snapshots, step);
    const isBroken = ([file, text]) => !isUnfinished(file) && text !== before[file] && text !== after[file];
    expect(Object.entries(contentsOf(folder)).filter(isBroken)).toEqual([]);
    await generate({ cwd: folder, onFailure: 'abort', libraries: ['curand'] }, String);
    expect(contentsOf(folder)).toEqual(after);
  }
});

test.for([
  [SMALL, 1],
  [SMALL, 20],
  [['new', 'app'], 1],
  [['new', 'app'], 2],
  [['new', 'app'], 30],
])('%j, killed at its file number %i, can be run again', ([args, nth]) => {
  const cwd = scratch();
  expect(cuguard(args, { cwd, env: beforeRename(nth, KILL) }).exit).toBe('SIGKILL');
  expect(listFiles(cwd).filter(isUnfinished)).toHaveLength(1);
  expect(cuguard(args, { cwd })).toMatchObject({ exit: 0, stderr: '' });
  expect(contentsOf(cwd)).toEqual(outputOf(args));
});

test('new goes on after an interrupted build, but writes nothing over or beside the work of others', () => {
  const whole = outputOf(['new', 'app']);
  const { 'app/src/main.cu': main, ...unfinished } = whole;
  const rerun = (files, ...flags) => {
    const cwd = scratch(files);
    const result = cuguard(['new', 'app', ...flags], { cwd });
    expect(contentsOf(cwd)).toEqual(files);
    return result;
  };
  const refusal = (file) => ({ exit: 2, stderr: expect.stringContaining(`app is not empty (it holds ${file}`) });
  expect(rerun({ ...whole, 'app/build/CMakeCache.txt': '' }).exit).toBe(0);
  expect(rerun({ ...whole, 'app/src/main.cu': `${main}// mine\n` })).toMatchObject(refusal('src/main.cu'));
  expect(rerun({ ...unfinished, 'app/src/mine.cu': '' })).toMatchObject(refusal('src/mine.cu'));
  expect(rerun(whole, '--template', 'library')).toMatchObject(refusal(''));
});

test('runs at the same time all succeed', async () => {
  const cwd = scratch(outputOf(SMALL));
  const runs = [1, 2, 3, 4].map(() => runLater(process.execPath, [CUGUARD, ...CHANGED], { cwd }));
  for (const result of await Promise.all(runs)) expect(result).toMatchObject({ exit: 0, stderr: '' });
  expect(contentsOf(cwd)).toEqual(outputOf(CHANGED));
});

test('a run succeeds if another overtakes it, and removes its temporary file and the stale ones', () => {
  const cwd = scratch(outputOf(SMALL));
  const overtake = `require('node:child_process').execFileSync(process.execPath, process.argv.slice(1), { env: {} })`;
  expect(cuguard(CHANGED, { cwd, env: beforeRename(2, overtake) })).toMatchObject({ exit: 0, stderr: '' });
  expect(contentsOf(cwd)).toEqual(outputOf(CHANGED));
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

// A folder that is never renamed can be a mount point, or be in a lower layer of an overlay.
test('the folder stays the same folder, and it and a replaced file keep their owner and mode', () => {
  const cwd = scratch(outputOf(SMALL));
  const [folder, file] = ['include/cuguard', 'include/cuguard/detail/settings.h'].map((each) => path.join(cwd, each));
  if (process.getuid() === 0) for (const each of [folder, file]) chownSync(each, 1234, 5678);
  chmodSync(folder, 0o2775);
  chmodSync(file, 0o660);
  const permissionsOf = ({ uid, gid, mode }) => ({ uid, gid, mode });
  const state = () => [statSync(folder).ino, ...[folder, file].map((each) => permissionsOf(statSync(each)))];
  const before = state();
  expect(cuguard(CHANGED, { cwd }).exit).toBe(0);
  expect(readFileSync(file, 'utf8')).toContain('DEFAULT_POLICY abort');
  expect(state()).toEqual(before);
});

test('nested copies, and backups of generated files, are left alone', () => {
  const cwd = scratch(outputOf(SMALL));
  const at = (file) => path.join(cwd, 'include/cuguard', file);
  cuguard([...SMALL, '--out', at('.'), '--prefix', 'acme'], { cwd });
  cuguard([...SMALL, '--out', at('detail')], { cwd });
  cpSync(at('api/nvrtc.h'), at('api/backup.h'));
  const others = () => [contentsOf(at('acme')), contentsOf(at('detail/cuguard'))];
  const before = others();
  expect(cuguard(CHANGED, { cwd }).exit).toBe(0);
  expect(others()).toEqual(before);
  expect(readdirSync(at('api'))).toEqual(['backup.h', 'curand.h', 'curand.hpp']);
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
