// What the preloaded library's record and a real dump say together of a launch.
import path from 'node:path';
import { recordedDump, scratch } from '@cuguard/tools/testing';
import { describe, expect, test } from 'vitest';
import { describeStops } from '../src/dump/describe.ts';
import { isLookupWithoutLaunch } from '../src/host/own-code.ts';
import { withAssertions } from '../src/run/assertions.ts';
import { brokenLimit } from '../src/run/broken-limit.ts';
import { examineProcess } from '../src/run/process.ts';

const FAR = '0000000000010000'; // the third parameter of wild_load in its dump, 2^40
const WILD_LOAD = '_Z9wild_loadPKfPfl';
const python = (file, line) => ({ file, line, function: 'main', folder: null, modified: 0 });
const native = (module) => ({ module, modified: 0, offset: 1 });

/** Each launch is from the line of its number, on a stream of its own. */
function stopFor(
  launches,
  { dump = 'wild-load', stream = {}, end = [{ is: 'end', has_unseen_launches: false }] } = {},
) {
  const lines = launches.flatMap(({ frames, causeFrames = [], ...launch }, index) => {
    const id = index + 1;
    const usual = { kernel: WILD_LOAD, site: id, cause: 100 + id, segment: 0, time: id, thread: 1, graph: 0 };
    return [
      { is: 'stream', id, name: null, mark: 0, waited: 0, is_whole: true, ...stream },
      { is: 'site', id, frames: frames ?? [python('job.py', id)] },
      { is: 'site', id: 100 + id, frames: causeFrames },
      { is: 'launch', stream: id, ...usual, shape: null, parameters: [], ...launch },
    ];
  });
  const warnings = [];
  const folder = scratch({ launches: [...lines, ...end].map((line) => `${JSON.stringify(line)}\n`).join('') });
  const files = {
    dump: recordedDump(dump),
    launches: path.join(folder, 'launches'),
    report: path.join(folder, 'none'),
  };
  return { ...examineProcess(1, files, (warning) => warnings.push(warning)).stops[0], warnings };
}

const verdicts = (...given) => stopFor(...given).launches.map(({ line, label }) => `${line} ${label}`);

test("the dump's parameters tell launches apart", () => {
  const [near, far] = [{ parameters: [[16, '0'.repeat(16)]] }, { parameters: [[16, FAR]] }];
  expect(verdicts([near, far, near])).toEqual(['2 confirmed']);
  expect(verdicts([near, far, {}])).toEqual(['3 candidate', '2 candidate']);
});

test('a launch that does not match the dump is never confirmed', () => {
  expect(verdicts([{ parameters: [[16, 'ff']] }])).toEqual(['1 candidate']);
  expect(verdicts([{}], { stream: { waited: 5 } })).toEqual(['1 candidate']);
  expect(stopFor([{ kernel: 'other' }])).toMatchObject({
    launches: [],
    warnings: [expect.stringContaining('no launch')],
  });
});

test('nor is one beside work that the record lacks', () => {
  expect(verdicts([{}])).toEqual(['1 confirmed']);
  expect(verdicts([{}], { end: [] })).toEqual(['1 candidate']);
  expect(verdicts([{}], { end: [{ is: 'end', has_unseen_launches: true }] })).toEqual(['1 candidate']);
  expect(verdicts([{}, { kernel: null, graph: 7 }])).toEqual(['1 candidate']);
  expect(verdicts([{}], { stream: { is_whole: false } })).toEqual(['1 candidate']);
});

test('for a dump without a grid, a mark rules a launch out and a wait does not', () => {
  const kernel = '_Z10wild_storePfl';
  const verdictsOf = (stream, ...segments) =>
    verdicts(
      segments.map((segment) => ({ kernel, segment })),
      { dump: 'wild-store', stream: { mark: 5, ...stream } },
    );
  expect(stopFor([{ kernel }], { dump: 'wild-store' }).grid_shape).toBeNull();
  expect(verdictsOf({}, 4, 5, 6)).toEqual(['2 confirmed']);
  expect(verdictsOf({ waited: 1 }, 5, 5)).toEqual(['2 candidate', '1 candidate']);
  expect(verdictsOf({ is_whole: false }, 5)).toEqual(['1 candidate']);
  expect(verdictsOf({}, 4)).toEqual(['1 candidate']);
});

test("launches from one line keep only the libraries' frames that they share", () => {
  const through = (line) => ({
    frames: [python('/site-packages/a.py', line), python('/site-packages/b.py', 1), python('job.py', 5)],
  });
  expect(stopFor([through(8), through(9)]).launches).toMatchObject([
    { label: 'confirmed', stack: [{ line: 1 }, { line: 5 }] },
  ]);
});

describe('a failed assertion', () => {
  const stop = stopFor([], { dump: 'assert' });
  const [here, elsewhere] = [stop.frames[0].line, 900].map((line) => ({
    condition: `i < ${line}`,
    file: 'run/faults.cu',
    line,
    function: 'asserting',
  }));
  const withoutLines = { ...stop, frames: [{ ...stop.frames[0], file: null, line: null, source: null }] };

  test("is told from others by the dump's line", () => {
    expect(withAssertions(stop, [elsewhere, here]).assertions).toEqual([here]);
    expect(withAssertions(stopFor([]), [here]).assertions).toEqual([]);
  });

  test('gives its line to a kernel that has none', () => {
    expect(describeStops([withAssertions(withoutLines, [elsewhere])])).toMatch(
      /asserting\n {2}at {8}run\/faults.cu:900\n {2}failed {4}i < 900\n/,
    );
  });

  test('is listed with the others, if the dump cannot tell them apart', () => {
    expect(describeStops([withAssertions(withoutLines, [here, elsewhere])])).toMatch(
      /an unknown line\n {2}failed .*\n {2}failed {4}i < 900, at run\/faults.cu:900\n/,
    );
  });
});

test.for([
  ['/env/site-packages/nvidia/nccl/lib/libnccl.so.2', null, true],
  ['/project/solver', 'cudaFuncGetAttributes', true],
  ['/project/solver', '__cudaGetKernel', false],
  ['/env/site-packages/rasterizer/_C.so', null, false],
])('a lookup by %s in %s is only a question: %s', ([module, name, verdict]) => {
  expect(isLookupWithoutLaunch([{ module: '/usr/lib/libcudart.so.13' }, { module, function: name }])).toBe(verdict);
});

test('one line that was reached in two ways is confirmed, without its callers', () => {
  const from = (line) => ({ frames: [python('job.py', 5), python('job.py', line)] });
  expect(stopFor([from(8), from(9)]).launches).toMatchObject([
    { line: 5, label: 'confirmed', stream: null, stack: [{ line: 5 }] },
  ]);
});

test('a thread without Python has the last line of Python, as a candidate', () => {
  const stop = stopFor([
    { frames: [native('/env/site-packages/torch/lib/libtorch_cuda.so')], causeFrames: [python('job.py', 7)] },
  ]);
  expect(describeStops([stop])).toMatch(/launched {2}after job.py:7, stream 1 \(candidate\)\n.*backward pass/);
});

test.for([
  [['/project/solver'], true],
  [['/usr/local/cuda/lib64/libcudart.so.13', '/project/libsolver.so'], true],
  [['/usr/local/cuda/lib64/libcublasLt.so.13', '/project/solver'], false],
  [['/env/site-packages/nvidia/lib/libcudart.so.13', '/env/site-packages/torch/lib/libtorch_cuda.so'], false],
])('-lineinfo is advised for a kernel that %j launched: %s', ([modules, isAdvised]) => {
  const stop = stopFor([{ kernel: '_ZN4grid7callingEPfl', frames: modules.map(native) }], { dump: 'no-lines-called' });
  expect(stop.launches).toHaveLength(1);
  expect(describeStops([stop]).includes('-lineinfo')).toBe(isAdvised);
});

describe('the limit that a launch broke', () => {
  const ofDevice = {
    threads: 1024,
    block_x: 1024,
    block_y: 1024,
    block_z: 64,
    block_registers: 65536,
    shared_opt_in: 232448,
  };
  const limits = { ...ofDevice, kernel_threads: 512, registers: 128, static_shared: 448, dynamic_shared: 48704 };

  test.for([
    [{}, undefined],
    [{ block: [1, 1, 65] }, 'block.z is 65, and the limit is 64'],
    [{ block: [64, 32, 1] }, 'the block has 2,048 threads, and the limit is 1,024'],
    [{ block: [513, 1, 1] }, expect.stringMatching(/can have 512, because it uses 128 registers/)],
    [{ shared_bytes: 48705 }, expect.stringMatching(/may have 48,704 until/)],
    [{ shared_bytes: 232001 }, expect.stringMatching(/room for 232,000$/)],
  ])('%j', ([request, cause]) => {
    const allowed = { grid: [1, 1, 1], block: [512, 1, 1], shared_bytes: 48704 };
    expect(brokenLimit({ ...allowed, ...request }, limits)).toEqual(cause);
  });

  test('is not guessed where the driver gave no limits', () => {
    expect(brokenLimit({ grid: [1, 1e6, 1], block: [4096, 1, 1], shared_bytes: 1e6 }, {})).toBeUndefined();
  });
});
