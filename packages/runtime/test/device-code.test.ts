// What the guards turn into on the device, as far as that can be read without a GPU.
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { runtimePath, templatePath } from '@cuguard/core';
import { run, scratch, succeed, toolkits } from '@cuguard/tools/testing';
import { describe, expect, test } from 'vitest';

const include = runtimePath('include');

function compile(source, flags, nvcc = 'nvcc') {
  const cwd = scratch({ 'unit.cu': `#include <cuguard/device.cuh>\nusing namespace cuguard;\n${source}` });
  const strict = ['-Werror=all-warnings', '-Xcompiler=-Wall,-Wextra,-Werror'];
  const result = run(nvcc, ['-std=c++17', '-I', include, ...strict, ...flags, 'unit.cu', '-o', 'unit'], { cwd });
  expect(result.exit, result.output).toBe(0);
  return { file: path.join(cwd, 'unit'), log: result.output };
}

/** The PTX of the whole file, and of each kernel in turn. */
function ptxOf(source, flags = [], nvcc = 'nvcc') {
  const all = readFileSync(compile(source, ['-ptx', ...flags], nvcc).file, 'utf8');
  return { all, kernels: all.match(/\.entry .*?\n}/gs) };
}

const kernelsOf = (parameters, bodies) =>
  bodies.map((body, i) => `extern "C" __global__ void k${i}(${parameters}) { ${body} }`).join('\n');

test('an index that a loop, a tail guard or a part has bounded keeps no guard, and its shifted twin keeps one', () => {
  const forms = [
    (shift) => `for (auto i : grid_stride(x.size())) x[i + ${shift}] *= 2;`,
    (shift) => `if (m.contains(n, threadIdx.x)) m(n, threadIdx.x + ${shift}) = 1;`,
    (shift) =>
      `const span<float> part = x.unguarded().subspan(n, 4); for (int i = 0; i < 4; ++i) part[i + ${shift}] = 1;`,
    (shift) =>
      `__shared__ array<float, 32> s; s[threadIdx.x % 32 + ${shift}] = 1; __syncthreads(); *x.data() = s[n & 31];`,
    (shift) => `extern __shared__ float cells[]; *x.data() = span2d(cells, 4, 4)(n & 3, n % 2u + 2 + ${shift});`,
  ];
  const parameters = 'span<float> x, span2d<float> m, int n';
  const { kernels } = ptxOf(kernelsOf(parameters, [...forms.map((form) => form(0)), ...forms.map((form) => form(1))]));
  for (const kernel of kernels.slice(0, forms.length)) expect(kernel).toContain('st.global');
  expect(kernels.map((kernel) => kernel.includes('call'))).toEqual([
    ...forms.map(() => false),
    ...forms.map(() => true),
  ]);
});

// nvcc gives a line of our headers if it evaluates a template's condition on the way to the call.
test.for(toolkits())("with CUDA $release, each guard holds its caller's file and line", ({ nvcc }) => {
  const types = ['int', 'unsigned', 'long', 'size_t', 'long long', 'unsigned long long', 'short', 'char', 'colour'];
  const views = [
    'span2d<const T>(x, short(i), char(j))',
    'span<const T>(x.data(), i)',
    'x.subspan(i, j)',
    'x.subspan(i)',
    'x.tile(i, 2u * i)',
    'm.row(i)',
    'm.subspan(i, j, j, 3ll)',
    'm.tile(i, j, j, 3ull)',
    'b.plane(i)',
    'b.subspan(i, j, i, 1, j, 3)',
    'b.tile(i, j, i, 1, j, 3)',
    'span2d(x.data(), i, j, pitch_bytes(j))',
    'span3d<T>(x, i, j, j)',
    'view_as<float4>(x)',
    'view_as<packet<T>>(m)',
    'view_as_truncated<float4>(x)',
    'view_as_truncated<packet<T>>(m)',
    'dynamic_shared<T>(i, j)',
  ];
  const lines = [
    ...views.map((view, n) => `out[${n}] = ${view}.data();`),
    ...types.map((type, n) => `x[static_cast<${type}>(at[${n}])] = 1;`),
    'm(at[0], at[1]) = 1;',
    'b(at[0], at[1], at[2]) = 1;',
    '__shared__ array<T, 4, 4> s; s(i, j) = 1;',
    'atomic_add(x[at[9]], 1);',
    'require(at[10] < j, "{}", i, 0.5);',
  ];
  const parameters = 'span<T> x, span2d<T> m, span3d<T> b, int i, long j, const long* at, const void** out';
  const { all, kernels } = ptxOf(
    `enum colour { red };
    ${lines.map((line, n) => `template <class T> __global__ void k${n}(${parameters}) {\n#line ${7000 + n} "user.cu"\n${line} }`).join('\n')}
    void* const* instances() { static void* all[] = {${lines.map((_, n) => `(void*)k${n}<float>`)}}; return all; }`,
    ['-diag-suppress=550'],
    nvcc,
  );
  const strings = [...all.matchAll(/\] = \{([\d, ]+)\}/g)].map(([, bytes]) => Buffer.from(bytes.split(',')).toString());
  expect(strings.join()).toContain('user.cu');
  expect(strings.join()).not.toMatch(/\.hpp|\.cuh/);
  const hasItsLine = (n) => kernels.find((kernel) => kernel.includes(`k${n}I`)).includes(`, ${7000 + n};`);
  expect(lines.filter((_, n) => !hasItsLine(n))).toEqual([]);
});

describe('machine code', () => {
  // The raw forms have the views' layout, so that their parameters are at the same addresses.
  const RAW = `struct raw { float* data; size_t size, unused; };
    struct raw2d { float* data; size_t columns, unused, rows, pitch; };
    extern "C" __global__ void k0(raw x, raw y, const int* at) { y.data[threadIdx.x] = x.data[at[threadIdx.x]]; }
    extern "C" __global__ void k1(raw2d m, const int* at) { ((float*)((char*)m.data + at[0] * m.pitch))[at[1]] = 1; }`;
  const guarded = (mode = '') => `
    extern "C" __global__ void k0(span<float${mode}> x, span<float${mode}> y, const int* at) { y[threadIdx.x] = x[at[threadIdx.x]]; }
    extern "C" __global__ void k1(span2d<float${mode}> m, const int* at) { m(at[0], at[1]) = 1; }`;

  function instructionsOf(source, ...flags) {
    const { file } = compile(source, ['-cubin', '-arch=sm_90', ...flags]);
    return ['k0', 'k1'].map((name) => succeed('readelf', ['-x', `.text.${name}`, file]).stdout);
  }

  test('with guards off for the build or for a view, is byte for byte that of raw pointers', () => {
    const raw = instructionsOf(RAW);
    expect(raw.join()).toContain('0x00000080');
    expect(instructionsOf(guarded(), '-DCUGUARD_GUARDS=off')).toEqual(raw);
    expect(instructionsOf(guarded(', guard_mode::off'))).toEqual(raw);
    for (const [i, code] of instructionsOf(guarded(), '-DNDEBUG').entries()) expect(code).not.toEqual(raw[i]);
  });

  function registersOf(source, flags, nvcc = 'nvcc') {
    const { log } = compile(source, ['-cubin', '-Xptxas=-v', ...flags], nvcc);
    return [...log.matchAll(/Used (\d+) registers/g)].map(([, count]) => Number(count));
  }

  // With guards of several kinds in a file, the compiler can leave out none of the code that reports them.
  const VARIED = `${guarded()}
    __global__ void k2(span<float> x, float n) { require(n > 0, "{}", n); view_as<float2>(x)[0].x = n; }`;

  test.for(['sm_80', 'sm_90'])('a small guarded kernel keeps to the 32 registers that let it fill %s', (target) => {
    for (const { nvcc } of toolkits()) {
      const registers = registersOf(VARIED, [`-arch=${target}`], nvcc);
      expect(registers).toHaveLength(3);
      expect(Math.max(...registers), nvcc).toBeLessThanOrEqual(32);
    }
  });

  // A block of 1,024 threads with more registers than this has a multiprocessor to itself.
  test('a kernel that reads whole rows of a shared tile keeps to 32 registers', () => {
    const source = `__global__ void tiled(ptr<const float> in, ptr<float> out, int steps) {
      __shared__ array<float, 1024> tile;
      float sum = 0;
      for (int step = 0; step < steps; ++step, in += 1024) {
        tile[threadIdx.x] = in[threadIdx.x];
        __syncthreads();
        for (int k = 0; k < 32; ++k) sum += tile[threadIdx.x / 32 * 32 + k] * tile[k * 32 + threadIdx.x % 32];
        __syncthreads();
      }
      out[threadIdx.x] = sum;
    }`;
    expect(registersOf(source, ['-arch=sm_90'])[0]).toBeLessThanOrEqual(32);
  });

  test('a hungry kernel gets as many registers with guards as without', () => {
    const matmul = readFileSync(templatePath('kernels/matmul/NAME.cuh'), 'utf8').replace('#pragma once', '');
    const source = `${VARIED}\n${matmul}\nvoid use(span2d<float> m) { NAME<float>(m, m, m, nullptr); }`;
    const most = (mode) => Math.max(...registersOf(source, ['-arch=sm_90', `-DCUGUARD_GUARDS=${mode}`]));
    expect(most('stop')).toBeGreaterThanOrEqual(most('off'));
  });
});

test('a packet is one access, load_now stays above a guard, and a requirement outlives the guards', () => {
  const bodies = [
    'const packet<float> all = view_as<packet<float>>(x)[at[0]]; *out = all[0] + all[1] + all[2] + all[3];',
    'const float value = load_now(*out); x[at[0]] = value;',
  ];
  const { kernels } = ptxOf(kernelsOf('span<float> x, const int* at, float* out', bodies));
  expect(kernels[0]).toMatch(/ld\.global\.v4/);
  expect(kernels[1].split('bra')[0]).toMatch(/ld\.global\.[fb]32/);
  expect(ptxOf(kernelsOf('int n', ['require(n > 0, "{}", n);']), ['-DCUGUARD_GUARDS=off']).all).toContain(
    '__assertfail',
  );
});

// If a kernel can reach a fence, ptxas makes each of its atomic updates wait for a result that nothing uses.
test.for(['stop', 'skip'])('the code that reports a guard in mode %s has no fence', (mode) => {
  const flags = ['-arch=sm_80', `-DCUGUARD_GUARDS=${mode}`];
  const { all } = ptxOf(kernelsOf('span<float> x, int n', ['atomicAdd(&x[n], 1);']), flags);
  expect(all).toContain('st.release.sys');
  expect(all).not.toMatch(/membar|fence/);
});

// Under MPS, a trap ends the work of every process on the server, and a failed assertion only that of its own.
test.for(['stop', 'skip'])('a guard in mode %s stops its kernel with an assertion, even under NDEBUG', (mode) => {
  const { all } = ptxOf(kernelsOf('span<float> x, int n', ['x[n] = 1;']), [`-DCUGUARD_GUARDS=${mode}`, '-DNDEBUG']);
  expect(all).toContain('__assertfail');
  expect(all).not.toMatch(/\btrap;/);
});
