// The fence's bookkeeping, on a stand-in whose device memory is the host's. runner/test/gpu-fence.test.ts has the GPU's side.
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { packageRoot } from '@cuguard/core';
import { cuguard, generated, markedLine, runJson, scratch, succeed } from '@cuguard/tools/testing';
import { describe, expect, test } from 'vitest';
import { STRICT, sourceOf } from './stand-in.ts';

const folder = scratch({
  'tensors.c':
    'int cuMemAlloc_v2(char**, long);\nchar* new_tensor(long size) { char* at = 0; cuMemAlloc_v2(&at, size); return at; }',
});
const library = (name, ...more) =>
  succeed('gcc', [...STRICT, '-shared', '-fPIC', ...more, '-o', name], { cwd: folder });
library('libcuda.so.1', '-O2', '-Wl,-Bsymbolic,-soname,libcuda.so.1', sourceOf('memory'));
library('libc10_cuda.so', 'tensors.c');
succeed('gcc', [...STRICT, '-g', sourceOf('allocations'), '-L.', '-lc10_cuda', 'libcuda.so.1', '-o', 'program'], {
  cwd: folder,
});

const program = path.join(folder, 'program');
const options = (env) => ({ env: { LD_LIBRARY_PATH: folder, PYTORCH_NO_CUDA_MEMORY_CACHING: '1', ...env } });
const fenced = (mode, words, env) => runJson([`--fence=${mode}`, program, ...words.split(' ')], options(env));
const placeOf = (mark) => ({ file: sourceOf('allocations'), line: markedLine(sourceOf('allocations'), mark) });

const SLOW = { STAND_IN_SLOW_UNMAP: '1' };
const FAULT = { exit: 139 };
const CLEAN = { exit: 0, stdout: '', report: { failures: [], warnings: [], fence: { damage: [] } } };

test.for([
  ['aligned', 'write 112'],
  ['exact', 'write 100'],
  ['start', 'write -1'],
  ['aligned', `write ${2 ** 32}`],
  ['aligned', `write ${2 ** 34 - 4}`],
  ['aligned', `write ${-(2 ** 35)}`],
  ['aligned', 'pitched 1'],
  ['aligned', 'after-free'],
  ['aligned', 'after-async-free'],
  ['aligned', 'after-reset'],
  ['aligned', 'reset-capture'],
])('the %s fence makes "%s" fault', ([mode, words]) => {
  expect(fenced(mode, words)).toMatchObject(FAULT);
});

test.for(['aligned', 'exact', 'start'])('the %s fence passes the first and last bytes', (mode) => {
  for (const words of ['write 0', 'write-and-free 99', 'pitched 0', 'copy 100', 'refusals', 'share', 'outlive-reset'])
    expect(fenced(mode, words), words).toMatchObject(CLEAN);
});

describe('the pattern', () => {
  test.for([
    ['aligned', 'write', 100, /past the end.*--fence=exact\./s],
    ['aligned', 'write-and-free', 111, /past the end/],
    ['exact', 'write-and-reset', -1, /before the start.*--fence=start\./s],
    ['start', 'write-and-free', 60000, /past the end/],
  ])('under %s shows "%s" at byte %i', ([mode, scenario, byte, words]) => {
    const { exit, stderr, report, file } = fenced(mode, `${scenario} ${byte}`);
    expect(report.fence.damage).toMatchObject([
      { first: byte, last: byte, after_free: false, buffer: { size: 100, allocated: placeOf('allocated') } },
    ]);
    expect({ exit, stderr }).toEqual({ exit: 1, stderr: expect.stringMatching(words) });
    expect(cuguard(['explain', file]).stdout).toBe(stderr);
  });

  test("shows one buffer's slack being copied to another's", () => {
    expect(fenced('aligned', 'copy-slack').report.fence.damage).toMatchObject([{ first: 100, last: 102 }]);
  });

  test('is kept by a kernel that ptxas accepts', () => {
    const cwd = scratch({ 'fence.ptx': fenced('aligned', 'write 0', { STAND_IN_SHOWS_PTX: '1' }).stdout });
    expect(succeed('nvcc', ['-arch=sm_75', '-cubin', 'fence.ptx'], { cwd }).output).toBe('');
  });
});

describe('once unmapping has used up its time', () => {
  test('a freed buffer reads as NaN, and the closing line gives the share', () => {
    const result = fenced('aligned', 'poisoned 0', SLOW);
    expect(result).toMatchObject(CLEAN);
    expect(result.stderr).toMatch(/freed +[\d.]+% of 30 buffers were unmapped, and the rest poisoned/);
  });

  test('a write to one is found', () => {
    const buffer = { allocated: placeOf('allocated'), freed: placeOf('freed') };
    expect(fenced('aligned', 'poisoned 4', SLOW)).toMatchObject({
      exit: 1,
      report: { fence: { damage: [{ after_free: true, first: 8, last: 11, buffer }] } },
    });
  });

  test.for([40, 43])('a write to freed tensor %i is found before its pages are used again', (which) => {
    expect(fenced('aligned', `between-steps ${which}`, SLOW)).toMatchObject({
      stdout: '',
      report: { fence: { damage: [{ after_free: true, first: 8, last: 11, earlier: null }] } },
    });
  });

  test('a write that lands beside the next owner of its pages names both buffers', () => {
    const { report, stderr } = fenced('aligned', 'successor', SLOW);
    expect(report.fence.damage).toMatchObject([
      { buffer: { size: 16 }, earlier: { size: 1024, freed: placeOf('freed') } },
    ]);
    expect(stderr).toContain('a stale pointer to it may be to blame');
  });

  test('poisoned pages are given back when the driver needs them', () => {
    expect(fenced('aligned', 'make-room', SLOW)).toMatchObject(CLEAN);
  });

  test('a free from a new line is still unmapped', () => {
    expect(fenced('aligned', 'after-rare-free', SLOW)).toMatchObject(FAULT);
  });
});

describe.for(['tensors', 'stream-ordered'])('frees that do not wait: %s', (scenario) => {
  test.for([1, 2, 3, 4])('seed %i disturbs no other buffer', (seed) => {
    const result = fenced('aligned', `${scenario} ${seed}`, seed > 1 ? SLOW : {});
    expect(result).toMatchObject(CLEAN);
    expect(result.report.fence.totals.fenced.count).toBeGreaterThan(2900);
  });
});

test.for([
  ['second-free', { call: 'cuMemFree' }],
  ['copy 101', { call: 'cuMemcpyDtoH', cause: 'it ends at byte 101 of a buffer of 100' }],
])('"%s" is refused, as it is without the fence', ([words, failure]) => {
  expect(fenced('start', words)).toMatchObject({ exit: 1, report: { failures: [failure] } });
});

test('each form of copy and set may reach the last byte of a buffer, and no further', () => {
  const source = path.join(packageRoot, 'examples/run/copies.cu');
  const flags = ['-std=c++17', '-Werror=all-warnings', `-Xcompiler=${STRICT}`, '-L.', '-l:libcuda.so.1'];
  succeed('nvcc', [source, ...flags, '-o', 'copies'], { cwd: folder });
  for (const scenario of ['copies', 'batches', 'nodes']) {
    const { stdout, report } = runJson(['--fence=start', path.join(folder, 'copies'), scenario], options());
    expect(stdout).toMatch(/^(cu\w+ 0 1\n)*finished\n$/);
    expect(report.failures.map(({ call }) => call)).toEqual(stdout.match(/cu\w+/g) ?? []);
    for (const { cause } of report.failures)
      expect(cause).toMatch(/^it ends at byte (34[124]|352) of a buffer of 340$/);
  }
});

test('during a capture, tensors come and go, and other calls fail as they do without the fence', () => {
  expect(fenced('aligned', 'capture')).toMatchObject({
    stdout: '',
    report: { exit_code: 0, failures: [{ code: 900 }], fence: { damage: [] } },
  });
});

test('a program that fills the device with 100,000 small buffers and one large one still gets them all', () => {
  const result = fenced('aligned', 'crowd');
  expect(result).toMatchObject(CLEAN);
  const { fenced: done, capacity } = result.report.fence.totals;
  expect(done.count + capacity.count).toBe(100_001);
  expect(result.stderr).toMatch(
    /unfenced +99,\d{3} allocations \(1\.5 MiB\) beyond.*\n +moved +2\d\.\d MiB to the host/,
  );
});

test("a buffer's line is the user's, and not one in cuguard's generated headers", () => {
  const [stamp] = /^.*?stamp=.*?\n/s.exec(
    readFileSync(path.join(generated('--libraries', 'runtime'), 'cuguard/check.h'), 'utf8'),
  );
  const cwd = scratch({
    'buffer.h': `${stamp}int cuMemAlloc_v2(char**, long);\nchar* buffer(void) { char* at; cuMemAlloc_v2(&at, 1); return at; }`,
    'main.c': '#include "buffer.h"\nint main(void) { buffer()[1] = 0; }',
  });
  succeed('gcc', ['-g', 'main.c', path.join(folder, 'libcuda.so.1')], { cwd });
  expect(runJson(['--fence', '--', './a.out'], { ...options(), cwd }).report.fence.damage).toMatchObject([
    { buffer: { allocated: { file: path.join(cwd, 'main.c'), line: 2 } } },
  ]);
});

test('the closing lines say what the fence could not see', () => {
  expect(fenced('aligned', 'unfenced', { PYTORCH_NO_CUDA_MEMORY_CACHING: '' }).stderr).toMatch(
    /unfenced +1 allocation \(2\.0 KiB\) of managed memory\n +pool +.* inside 4\.0 KiB of PyTorch's pool/,
  );
  expect(fenced('aligned', 'write 0', { STAND_IN_NO_PTX: '1' })).toMatchObject({
    exit: 3,
    stderr: expect.stringMatching(/fenced no allocation\n.*where the fence could not start/),
  });
});

test("without --fence, an outer run's mode does not apply", () => {
  expect(runJson([program, 'write', '100'], options({ CUGUARD_RUN_FENCE: 'exact' }))).toMatchObject({
    exit: 0,
    stderr: '',
    report: { fence: null },
  });
});
