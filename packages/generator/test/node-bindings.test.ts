import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { cuguard, needGpu, run, scratch, skipWithoutGpu, succeed } from '@cuguard/tools/testing';
import { buildSync } from 'esbuild';
import { describe, expect, test } from 'vitest';

const KERNELS = `#include <acme/cuguard.cuh>
#include <cstdint>
#include "types.hpp"
using acme::span;
__global__ void scalars(span<double> out, bool a, signed char b, unsigned short c, int d, unsigned e, float f, double g) {
  out[0] = a, out[1] = b, out[2] = c, out[3] = d, out[4] = e, out[5] = f, out[6] = g;
}
__global__ void wide(std::int64_t* __restrict__ out, long long a, std::size_t b) { out[0] = a, out[1] = b; }
__global__ void flip(acme::span2d<const real> in, acme::span2d<real> out) {
  if (in.contains(threadIdx.y, threadIdx.x)) out(threadIdx.x, threadIdx.y) = in(threadIdx.y, threadIdx.x);
}
__global__ void corner(acme::span3d<std::uint8_t> cube) { cube(1, 2, 3) = 9; }
__global__ void shift(span<const int, acme::guard_mode::skip> in, span<int> out, int launch = 0) {
  for (auto i : acme::grid_stride(out.size())) out[i] = in[i + launch];
}
namespace audio {
__global__ void shared_size(span<unsigned> out) { out[0] = acme::dynamic_shared<char>().size(); }
}
template <class T> __global__ void fill(span<T> out, T value) { for (auto i : acme::grid_stride(out.size())) out[i] = value; }
template __global__ void fill<float>(span<float>, float);
template __global__ void fill<short>(span<short>, short);
__global__ void slow(span<unsigned> out, unsigned rounds) {
  unsigned state = out[0];
  for (unsigned i = 0; i < rounds; ++i) state = (state ^ state >> 7) * 2654435761u + i;
  out[0] = state;
}
__global__ void stepped(acme::restrict_ptr<const real> in, acme::ptr<float, acme::guard_mode::skip> out, int at) {
  *(out + at) = *++in;
}
template <class T> __global__ void negate(acme::ptr<T> x) { *x = -*x; }
template __global__ void negate(acme::ptr<int>);
__global__ void pick(acme::strided<int, 1> out, acme::strided<const int, 2> matrix, acme::strided<const int, 3> cube) {
  out(0) = matrix(1, 0), out(1) = cube(1, 0, 1);
}
__global__ void four_axes(acme::strided<float, 4>) {}
__global__ void takes_struct(point p, span<float> out) { out[0] = p.x; }
__global__ void twin(span<float> out, float a) { out[0] = a; }
__global__ void twin(span<float> out, double a) { out[0] = a; }
__global__ void then() {}
#include <acme/kernels/all.cuh>
`;

const cwd = scratch({
  'all.cu': KERNELS,
  'half.cu': '__global__ void halves(acme::ptr<const __half> x) {}\n__global__ void brain(__nv_bfloat16 gain) {}\n',
  'types.hpp': '#pragma once\nusing real = float;\nstruct point { float x; };\n',
  'cuguard.json': '{"prefix": "acme", "libraries": [], "kernels": ["all.cu", "half.cu"], "onFailure": "abort"}',
});
const generation = cuguard(['generate', '--bindings', 'node'], { cwd });
const require = createRequire(import.meta.url);
buildSync({
  entryPoints: [`${cwd}/include/acme/node/index.ts`],
  outfile: `${cwd}/index.cjs`,
  bundle: true,
  platform: 'node',
});
const bindings = require(`${cwd}/index.cjs`);

const lineOf = (text) => KERNELS.split('\n').findLastIndex((line) => line.includes(text)) + 1;

test('a kernel that JavaScript cannot call gets a warning with the reason', () => {
  expect(generation.exit).toBe(0);
  expect(generation.stderr.split('\n')).toEqual([
    expect.stringMatching(`^all.cu:${lineOf('four_axes')}: warning: .* only if its rank is written as 1, 2 or 3`),
    expect.stringMatching(`^all.cu:${lineOf('takes_struct')}: warning: .* no binding for Node: p is of type point, `),
    expect.stringMatching(`^all.cu:${lineOf('twin')}: warning: .* could not tell it from an earlier kernel`),
    expect.stringMatching(`^all.cu:${lineOf('void then')}: warning: .* for a promise`),
    expect.stringMatching(/^half.cu:1: warning: .* x is of type acme::ptr<const __half>, and .* no half or bfloat16/),
    expect.stringMatching(/^half.cu:2: warning: .* gain is of type __nv_bfloat16, and .* no half or bfloat16/),
    '',
  ]);
});

test('the signatures follow the kernels', () => {
  const [, methods] = /interface Kernels \{\n(.*?)\n\}/s.exec(
    readFileSync(`${cwd}/include/acme/node/index.ts`, 'utf8'),
  );
  expect(methods.split(/\n */)).toEqual(
    expect.arrayContaining([
      'wide(launch: Launch, out: BigInt64Array, a: number | bigint, b: number | bigint): Promise<{ out: BigInt64Array }>;',
      'flip(launch: Launch, in_: Matrix<Float32Array>, out: Matrix<Float32Array>): Promise<{ out: Matrix<Float32Array> }>;',
      'shift(launch1: Launch, in_: Int32Array, out: Int32Array, launch: number): Promise<{ out: Int32Array }>;',
      'stepped(launch: Launch, in_: Float32Array, out: Float32Array, at: number): Promise<{ out: Float32Array }>;',
      'fill(launch: Launch, out: Int16Array, value: number): Promise<{ out: Int16Array }>;',
    ]),
  );
});

test.for([
  [['--bindings', 'node'], 'kernels names, and it names none'],
  [['--bindings', 'ruby'], '--bindings must be one of node'],
])('%j is refused', ([flags, message]) => {
  expect(cuguard(['generate', ...flags], { cwd: scratch() })).toMatchObject({
    exit: 2,
    stderr: expect.stringContaining(message),
  });
});

const ONE = { grid: 1, block: 1 };
const [floats, ints] = [Float32Array.of(1, 2), Int32Array.of(1, 2)];

test.for([
  ['fill', [floats, 1], TypeError, 'first takes { over: count } or { grid, block }, not Float32Array'],
  ['fill', [{ grid: 1 }, floats, 1], TypeError, 'block is missing'],
  ['fill', [{ over: -1 }, floats, 1], RangeError, 'over of kernel fill cannot be -1'],
  ['fill', [{ over: 1, blocks: 2 }, floats, 1], TypeError, '"blocks" is not one of'],
  ['fill', [{ over: 1.5 }, floats, 1], RangeError, 'over of kernel fill must be a whole number'],
  ['fill', [{ over: 1, device: 2 ** 32 }, floats, 1], RangeError, 'device of kernel fill cannot be'],
  ['fill', [ONE, floats], TypeError, 'takes (launch, out, value), not 2 arguments'],
  [
    'fill',
    [ONE, [1], 1],
    TypeError,
    'must be Float32Array, not a plain array; or out of kernel fill must be Int16Array',
  ],
  ['fill', [ONE, floats, '1'], TypeError, 'value of kernel fill must be a number, not "1"'],
  ['fill', [ONE, new Int16Array(1), 32768], RangeError, 'must be from -32768 to 32767, not 32768'],
  ['shift', [ONE, ints, ints, NaN], RangeError, 'whole number'],
  ['wide', [ONE, new BigInt64Array(2), 0, -1n], RangeError, 'b of kernel wide must be from 0 to'],
  ['flip', [ONE, floats, floats], TypeError, 'must be { data: Float32Array, rows, columns }'],
  ['corner', [ONE, { data: new Uint8Array(5), planes: 1, rows: 2, columns: 3 }], RangeError, 'not 1 by 2 by 3'],
])('%s rejects a wrong call before the addon sees it, %#', async ([kernel, values, kind, message]) => {
  const kernels = bindings.bindKernels({ launch: expect.unreachable });
  const error = await kernels[kernel](...values).catch((each) => each);
  expect(error).toBeInstanceOf(kind);
  expect(error.message).toContain(message);
});

const WARNINGS = ['-Wall', '-Wextra', '-Werror', '-fPIC'];

describe.for([
  ['cpu', 'g++', ['-DCUGUARD_CPU', ...WARNINGS, '-pthread', '-xc++']],
  ['gpu', 'nvcc', ['-arch=native', `-Xcompiler=${WARNINGS}`]],
])('on the %s', ([backend, compiler, flags]) => {
  const addon = `${cwd}/${backend}.node`;
  let kernels;
  const check = (title, body) =>
    test(title, (context) => {
      if (backend === 'gpu') skipWithoutGpu(context);
      if (!kernels) {
        const folders = ['-Iinclude', `-I${require('node-api-headers').include_dir}`];
        const files = ['all.cu', 'include/acme/node/addon.cpp', '-o', addon, '-Xlinker', '-znodelete'];
        succeed(compiler, ['-std=c++17', '-shared', ...flags, ...folders, ...files], { cwd });
        kernels = bindings.bindKernels(require(addon));
      }
      if (backend === 'gpu') needGpu(context);
      return body();
    });

  check('numbers arrive whole, at the ends of their ranges', async () => {
    const values = [-128, 65535, -(2 ** 31), 2 ** 32 - 1, 0.5, 0.1];
    expect(await kernels.scalars(ONE, new Float64Array(7), true, ...values)).toEqual({
      out: Float64Array.of(1, ...values),
    });
    const { out } = await kernels.wide(ONE, new BigInt64Array(2), -(2n ** 63n), 2n ** 64n - 1n);
    expect(out).toEqual(BigInt64Array.of(-(2n ** 63n), -1n));
  });

  check('views keep their shapes, and a part of an array is only that part', async () => {
    const data = Float32Array.of(0, 1, 2, 3, 4, 5, 6, 7).subarray(1, 7);
    const { out } = await kernels.flip(
      { grid: 1, block: [4, 4] },
      { data, rows: 2, columns: 3 },
      { data, rows: 3, columns: 2 },
    );
    expect(out).toEqual({ data: Float32Array.of(1, 4, 2, 5, 3, 6), rows: 3, columns: 2 });
    const { cube } = await kernels.corner(ONE, { data: Buffer.alloc(40), planes: 2, rows: 4, columns: 5 });
    expect(cube.data.indexOf(9)).toBe(33);
  });

  check('a checked pointer has the bounds of its array', async () => {
    expect((await kernels.stepped(ONE, floats, new Float32Array(3), 2)).out).toEqual(Float32Array.of(0, 0, 2));
    await expect(kernels.stepped(ONE, floats, new Float32Array(3), 3)).rejects.toMatchObject({
      name: 'OutOfBoundsError',
      fatal: false,
      facts: { parameter: 'out', line: `${lineOf('*(out + at)')}` },
    });
    expect((await kernels.negate(ONE, ints)).x).toEqual(Int32Array.of(-1, 2));
  });

  check('a strided view of up to three axes has the shape that a span would', async () => {
    const data = Int32Array.of(0, 1, 2, 3, 4, 5);
    const { out } = await kernels.pick(
      ONE,
      ints,
      { data, rows: 2, columns: 3 },
      { data, planes: 2, rows: 1, columns: 3 },
    );
    expect(out).toEqual(Int32Array.of(3, 4));
  });

  check('instances, defaults, namespaces and shared memory above 48 KiB work', async () => {
    expect((await kernels.fill({ over: 2 }, floats, 0.5)).out).toEqual(Float32Array.of(0.5, 0.5));
    expect((await kernels.fill({ over: 1, block: 32 }, new Int16Array(1), -7)).out).toEqual(Int16Array.of(-7));
    expect((await kernels.shift({ over: 2 }, ints, new Int32Array(2), undefined)).out).toEqual(ints);
    const { out } = await kernels['audio::shared_size']({ ...ONE, sharedBytes: 60_000 }, new Uint32Array(1));
    expect(out[0]).toBe(60_000);
  });

  check('an array may change or be transferred as soon as the call returns', async () => {
    const given = new Int32Array(100_000).fill(5);
    const result = kernels.shift({ over: given.length }, given, given);
    structuredClone(given.fill(0), { transfer: [given.buffer] });
    expect(new Set((await result).out)).toEqual(new Set([5]));
  });

  check('the event loop turns while a kernel runs', async () => {
    const ends = [];
    const running = kernels.slow(ONE, new Uint32Array(1), 50_000_000).then(() => ends.push('kernel'));
    await new Promise(setImmediate).then(() => ends.push('loop'));
    await running;
    expect(ends).toEqual(['loop', 'kernel']);
  });

  check('of many calls at once, only those that fail reject, whatever the policy of the headers', async () => {
    const calls = Array.from({ length: 24 }, (_, index) =>
      kernels.shift(
        { over: 2, block: index % 3 === 1 ? 4096 : 32 },
        Int32Array.of(index, 0),
        ints,
        Number(index % 3 === 2),
      ),
    );
    const ends = await Promise.all(
      calls.map((call) =>
        call.then(
          ({ out }) => out[0],
          (error) => error,
        ),
      ),
    );
    ends.forEach((end, index) => {
      const skipped = { name: 'OutOfBoundsError', fatal: false, facts: { index: '2', parameter: 'in' } };
      const refused = {
        name: 'RefusedLaunchError',
        location: { file: import.meta.filename },
        facts: { limit: '1024' },
      };
      expect({ end }).toMatchObject({ end: [index, refused, skipped][index % 3] });
    });
    await expect(kernels.fill({ over: 1, device: 99 }, floats, 1)).rejects.toBeInstanceOf(bindings.FailedCallError);
  });

  check('an addon that is older than its TypeScript says so', () => {
    expect(() => require(addon).launch('gone()', '', new ArrayBuffer(0), [])).toThrow('no kernel gone(). Build it');
  });

  check('a worker can be ended, and the process can exit, in the middle of a call', () => {
    const call = `require('./index.cjs').bindKernels(require(${JSON.stringify(addon)})).slow({ over: 1, block: 1 }, new Uint32Array(1), 2e7)`;
    const inWorker = JSON.stringify(`${call}; require('node:worker_threads').parentPort.postMessage(0)`);
    const code = `const worker = new (require('node:worker_threads').Worker)(${inWorker}, { eval: true });
      worker.on('message', async () => { await worker.terminate(); await ${call}; ${call}; setTimeout(process.exit, 20, 5); });`;
    expect(run(process.execPath, ['-e', code], { cwd })).toMatchObject({ exit: 5, output: '' });
  });
});
