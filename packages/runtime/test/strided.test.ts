// What the compilers make of strided. examples/faults/strided runs it.
import { existsSync, readFileSync, readdirSync } from 'node:fs';
import path from 'node:path';
import { runtimePath } from '@cuguard/core';
import { run, scratch, skipOrFail, succeed, toolkits } from '@cuguard/tools/testing';
import { expect, test } from 'vitest';
import { STRICT } from './support.ts';

const flags = ['-std=c++17', '-I', runtimePath('include')];

const VIEWS = [
  'x.select(1, i)',
  'x.select(j, 0)',
  'x.permute({i, 0, j})',
  'x.transpose(i, j)',
  'x.subspan({i, 0, 0}, {1, j, 2u})',
  'x.tile({i, 0, 0}, {1, j, 2u})',
  'x.as_span()',
  'strided<T, 2>(s, {short(i), j})',
  'strided<const T, 2>(s.data(), {i, 4ull}, {j, -1})',
  'strided<float3, 2>(m)',
];

/** Each of these has a guard that can fail. */
const GUARDED = [
  ...VIEWS.map((view) => `*out = ${view}.data();`),
  '*out = x.address({i, 0, 0}, {1, j, 2});',
  'x(0, short(i), j) = x.extent(i);',
  'strided<T, 1, guard_mode::skip>{s}[i] = 1;',
  'strided<T, 3, guard_mode::skip>{x}.select(0, j)(i, 0) = 1;',
  'wrapper<T>{x, s}(i, j) = 1;',
  'wrapper<T>{x, s}.flat(i, j) = 1;',
];

/** In these, the compiler can prove each index. */
const PROVEN = [
  'if (x.contains(i, j, threadIdx.x)) x(i, j, threadIdx.x) = 1;',
  'const strided<T, 1> row = x.unguarded().select(0, i).select(0, j); for (auto k : grid_stride(row.size())) row(k) = 1;',
  'const strided<T, 3> box = x.unguarded().subspan({i, j, 0}, {2, 2, 2}); box.transpose(0, 2)(i & 1, 1, j & 1) = 1;',
];

const WITH_MDSPAN = [
  '*out = span2d<T>(*static_cast<const matrix*>(*out)).data();',
  '*out = strided<T, 2>(*static_cast<const matrix*>(*out)).data();',
  '*out = as_mdspan<matrix>(strided<T, 2>(x.unguarded().select(0, 0))).data_handle();',
];

function sourceOf(bodies, prelude = '') {
  const parameters = ['strided<T, 3> x', 'span<T> s', 'span2d<float3> m', 'int i', 'long j', 'const void** out'];
  const kernels = bodies.map(
    (
      body,
      n,
    ) => `template <class T> __global__ void k${n}(${parameters}) {\n#line ${7000 + n} "user.cu"\n${body}\n#line 1\n}
      template __global__ void k${n}<float>(${parameters.join().replaceAll('<T', '<float')});`,
  );
  return `#include <cuguard/device.cuh>
    ${prelude}
    using namespace cuguard;
    template <class T> struct wrapper {
      strided<T, 3> view;
      span<T> elements;
      __device__ T& operator()(located_index a, located_index b) const { return view(a, b, 0 * a); }
      __device__ T& flat(located_index a, located_index b) const { return elements[3 + view.stride(0) * a + b % 4u]; }
    };
    ${kernels.join('\n')}`;
}

function expectLinesAndProofs(ptx, guarded) {
  const kernels = ptx.match(/\.entry .*?\n}/gs);
  const kernel = (n) => kernels.find((each) => each.includes(`k${n}I`));
  const strings = [...ptx.matchAll(/\] = \{([\d, ]+)\}/g)].map(([, bytes]) => Buffer.from(bytes.split(',')).toString());
  expect(strings.join()).toContain('user.cu');
  expect(strings.join()).not.toMatch(/\.hpp|\.cuh|unit\.cu/);
  expect(guarded.filter((_, n) => !kernel(n).includes(`, ${7000 + n};`))).toEqual([]);
  for (const [n, body] of PROVEN.entries()) {
    expect(kernel(guarded.length + n), body).toContain('st.global');
    expect(kernel(guarded.length + n), body).not.toMatch(/call|\.local/);
  }
}

test.for(toolkits())("with CUDA $release, a guard holds its caller's line, or is proven and dropped", ({ nvcc }) => {
  const prelude = `#include <cuda/std/mdspan>
    using matrix = cuda::std::mdspan<float, cuda::std::dextents<int, 2>, cuda::std::layout_stride>;`;
  const guarded = [...GUARDED, ...WITH_MDSPAN];
  const cwd = scratch({ 'unit.cu': sourceOf([...guarded, ...PROVEN], prelude) });
  succeed(nvcc, [...flags, '-Werror=all-warnings', `-Xcompiler=${STRICT}`, '-ptx', 'unit.cu'], { cwd });
  expectLinesAndProofs(readFileSync(path.join(cwd, 'unit.ptx'), 'utf8'), guarded);
});

test.for(toolkits())('the same holds with NVRTC $release', ({ include }, context) => {
  const folder = path.join(include, '../lib');
  const library = existsSync(folder) && readdirSync(folder).find((file) => /^libnvrtc\.so\.\d+$/.test(file));
  skipOrFail(context, library ? '' : 'this toolkit has no NVRTC; see tools/install-cuda');
  const cwd = scratch();
  succeed('g++', ['-I', include, runtimePath('test/nvrtc.cpp'), `-L${folder}`, `-l:${library}`], { cwd });
  const options = ['--std=c++20', `-I${runtimePath('include')}`, `-I${include}`, `-I${include}/cccl`];
  const input = sourceOf([...GUARDED, ...PROVEN]);
  const { stdout, stderr } = run('./a.out', options, { cwd, input, env: { LD_LIBRARY_PATH: folder } });
  expect(stderr).toBe('');
  expectLinesAndProofs(stdout, GUARDED);
});

test('each misuse fails to compile, at its line', () => {
  const mistakes = [
    ['x(1);', 'no instance'],
    ['x(1, 2, 3);', 'no instance'],
    ['x(1, 0.5);', 'more than one constructor'],
    ['strided<float, 2>(buffer, {4});', 'no instance of constructor'],
    ['strided<float, 2>(buffer, {2, 2}, {1, 2, 3});', 'no instance of constructor'],
    ['strided<float, 2> y = strided<const float, 2>(x);', 'conversion'],
    ['span<float> flat = x;', 'conversion'],
    ['strided<float, 1> y = device_buffer<float>(4);', 'conversion'],
    ['x[0];', 'index a strided view of several axes as x(i, j)'],
    ['strided<float, 9> y;', 'from one to eight axes'],
    ['buffer.copy_from(x);', 'a copy takes contiguous elements'],
    ['span2d<float> y = left;', 'use cuguard::strided for an mdspan with layout_left'],
  ];
  const source = `#include <cuda/std/mdspan>
    #include <cuguard/cuguard.cuh>
    using namespace cuguard;
    extern cuda::std::mdspan<float, cuda::std::dextents<int, 2>, cuda::std::layout_left> left;
    extern device_buffer<float> buffer;
    extern strided<float, 2> x;
    #line 7000
    ${mistakes.map(([code], n) => `void f${n}() { ${code} }`).join('\n')}`;
  const { output } = run('nvcc', [...flags, '-DCUGUARD_COMPILED', '-ptx', 'unit.cu'], {
    cwd: scratch({ 'unit.cu': source }),
  });
  const errors = output.split(/^(?=.*: error)/m);
  for (const [n, [code, text]] of mistakes.entries()) {
    const atItsLine = errors.filter((error) => new RegExp(`\\(${7000 + n}\\): error|line ${7000 + n}\\b`).test(error));
    expect(atItsLine.join(), code).toContain(text);
  }
});
