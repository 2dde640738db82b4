// Launchers must reach the very kernel that was read. Where one is written, a host-compiled call has to link with it.
import { readFileSync, readdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { contentsOf, cudaInclude, cuguard, scratch, succeed } from '@cuguard/tools/testing';
import { describe, expect, test } from 'vitest';

function generate(files, ...flags) {
  const cwd = scratch(files);
  const result = cuguard(['generate', '--libraries', 'runtime', '--kernels', '**/*.cu', ...flags], { cwd });
  expect(result.exit, result.output).toBe(0);
  return { cwd, warnings: result.stderr.split('\n').filter(Boolean) };
}

const toolkitInclude = cudaInclude();

function expectToLink(cwd, sources, headers, calls, ...flags) {
  const includes = headers.map((header) => `#include <cuguard/kernels/${header}>\n`).join('');
  const body = `void use(const cuguard::launch_config& c, float* p) { using namespace cuguard; ${calls}; (void)p; }`;
  writeFileSync(path.join(cwd, 'main.cpp'), `${includes}${body}\nint main() { use({cuguard::over(1)}, nullptr); }`);
  const common = ['-std=c++17', '-Iinclude', ...flags];
  succeed('g++', [...common, '-Wall', '-Wextra', '-Werror', '-isystem', toolkitInclude, '-c', 'main.cpp'], { cwd });
  expect(succeed('nvcc', [...common, '-arch=sm_90', 'main.o', ...sources], { cwd }).output).not.toContain('error');
}

test('types keep their meaning, wherever they were declared', () => {
  const { cwd, warnings } = generate(
    {
      'api/shapes.h':
        '#pragma once\nnamespace geo { inline namespace v2 { enum side { left }; typedef struct { int n; } box; } }',
      'src/a b/ops.cuh': '#include <shapes.h>\nextern "C" __global__ void declared(unsigned, float* out = nullptr);',
      'src/a b/device.cuh': 'typedef double wide; struct opaque { __device__ int f() { return threadIdx.x; } };',
      'src/a b/ops.cu': `#include <cuda_fp16.h>
        #include <cstdint>
        #include "ops.cuh"
        #include "device.cuh"
        using namespace geo;
        namespace g = geo;
        constexpr int width = 4;
        typedef int stream;
        __global__ void declared(unsigned int count, float out[]) {}
        __global__ void __cluster_dims__(2, 1, 1) typed(box, g::side which, const half2*, std::uint8_t, wide config, stream = width) {}
        __global__ void pointed(const opaque* o, float (*rows)[width]) {}
        namespace detail { typedef float wide; __global__ void inner(wide* p, ::wide q); }
        __global__ void detail::inner(wide* p, ::wide q) {}
        #ifdef DOUBLE
        __global__ void either(double*) {}
        #else
        __global__ void either(float*) {}
        #endif
        __global__ void nothing(void) {}
        #include <cuguard/kernels/ops.hpp>`,
    },
    '--include-dirs',
    'api',
  );
  expect(warnings).toEqual([]);
  const calls = `kernels::declared(c, 1); kernels::typed(c, {1}, geo::left, nullptr, 1, 2.0); kernels::pointed(c, nullptr, nullptr);
    kernels::detail::inner(c, p, 1); kernels::either(c, p); kernels::nothing(c)`;
  expectToLink(cwd, ['src/a b/ops.cu'], ['ops.hpp'], calls, '-Iapi');
});

test('checked pointers, strided views and half precision need no include from the caller', () => {
  const { cwd, warnings } = generate({
    'ops.cu': `#include <cuda_bf16.h>
      #include <cuda_fp16.h>
      #include <cuguard/device.cuh>
      using namespace cuguard;
      using input = restrict_ptr<const __half>;
      __global__ void pointers(input x, cuguard::ptr<nv_bfloat16, guard_mode::skip> y, ptr<const void> any = nullptr) {}
      __global__ void tensors(strided<const float, 4> x, cuguard::strided<half, 2> y) {}
      __global__ void scalars(__half a, __nv_bfloat16 b, span<__nv_bfloat162> pairs) {}
      __global__ void typed(ptr<half> x, unsigned char count) {}
      __global__ void typed(strided<__nv_bfloat16, 1> x, long count) {}`,
  });
  expect(warnings).toEqual([]);
  const calls = `device_buffer<__half> h(4); device_buffer<__nv_bfloat16> b(4); device_buffer<float> f(4);
    kernels::pointers(c, h, b); kernels::pointers(c, h.view(), ptr<__nv_bfloat16>(b.data(), 2), f);
    kernels::tensors(c, {f, {1, 1, 2, 2}, {0, 0, 1, 2}}, span2d<__half>(h, 2, 2));
    kernels::scalars(c, __float2half(1), __float2bfloat16(2), {}); kernels::typed(c, h, 1); kernels::typed(c, b, 1)`;
  expectToLink(cwd, ['ops.cu'], ['ops.hpp'], calls);
  // The elements choose between these overloads, so their integers can be checked.
  expect(
    readFileSync(path.join(cwd, 'include/cuguard/kernels/ops.hpp'), 'utf8').match(/checked_integer<.*?>/g),
  ).toEqual(['checked_integer<unsigned char>', 'checked_integer<long>']);
});

test('names are looked up as the compiler looks them up', () => {
  const { cwd, warnings } = generate({
    'config.h':
      '#pragma once\n#define TILE 32\n#define KERNEL extern "C" __global__ void\n#define SPACE app\n#ifdef _WIN32\n#define ONLY __restrict\n#else\n#define ONLY __restrict__\n#endif',
    'shared.h': `#ifndef SHARED_H\n#define SHARED_H\n#ifndef TILE\n#define TILE 16\n#endif
      constexpr int tile = TILE, n = 4;
      struct pair_of { std::array<int, 2> values; };
      namespace app { namespace wide { constexpr int n = 13; } }\n#endif`,
    'inner.h': 'struct nested;',
    'ops.cu': `#include <array>
      #include "config.h"
      #include "shared.h"
      KERNEL steered(float* ONLY out, pair_of, int value = tile) {}
      namespace SPACE { using namespace wide; __global__ void used(int value = n) {} }
      namespace late {
        #include "inner.h"
        __global__ auto early(nested* p, int value = n) -> void {}
        constexpr int n = 9;
      }
      typedef struct tag { int n; } named;
      __global__ void braced(named all[], int value = {}, dim3 shape = {1, 2, 3}) {}`,
  });
  expect(warnings).toEqual([]);
  // This stands in for the runtime, and prints the argument whose position is the launch's grid.
  writeFileSync(
    path.join(cwd, 'spy.cpp'),
    `#include <cuda_runtime_api.h>
    #include <cstdio>
    extern "C" int __wrap_cudaGetLastError() { return 0; }
    extern "C" int __wrap_cudaLaunchKernel(const void*, dim3 grid, dim3, void** all, size_t, cudaStream_t) {
      return std::printf("%d ", *static_cast<int*>(all[grid.x - 1])), 0; }`,
  );
  const calls = `kernels::steered({grid(3), block(1)}, p, {}); kernels::app::used(c); kernels::late::early({grid(2), block(1)}, nullptr);
    kernels::braced({grid(2), block(1)}, nullptr); kernels::braced({grid(3), block(1)}, nullptr)`;
  expectToLink(
    cwd,
    ['ops.cu', 'spy.cpp', '-Xlinker=--wrap=cudaLaunchKernel,--wrap=cudaGetLastError'],
    ['ops.hpp'],
    calls,
  );
  // With a GPU in sight, a launch that repeats would go past the stand-in to the driver.
  expect(succeed(path.join(cwd, 'a.out'), [], { env: { CUDA_VISIBLE_DEVICES: '' } }).stdout).toBe('32 13 4 0 1 ');
});

test('each use of a macro that writes a kernel gets a warning', () => {
  const { warnings } = generate({
    'ops.h': '#define GLOBAL __global__\n#define OP(name) \\\n  GLOBAL void name(float* x) {}',
    'ops.cu': '#include "ops.h"\nOP(relu)\n\nOP(gelu)\n',
  });
  expect(warnings).toEqual(
    [2, 4].map((line) => `ops.cu:${line}: warning: a kernel has no launcher: it is written by the macro OP`),
  );
});

test('one name in several files gives a launcher for each, and a template may come from a header', () => {
  const file = (name) => `#include "../fill.cuh"\nstatic __global__ void step(float*) {}
    template __global__ void lib::fill<${name === 'a' ? 'int' : 'float'}, 2>(${name === 'a' ? 'int' : 'float'}*);
    #include <cuguard/kernels/${name}/kernel.cuh>`;
  const { cwd, warnings } = generate({
    'fill.cuh': 'namespace lib { template <class T, int N> __global__ void fill(T* out) { *out = N; } }',
    'a/kernel.cu': file('a'),
    'b/kernel.cu': file('b'),
  });
  expect(warnings).toEqual([]);
  const calls =
    'kernels::a_kernel_cu::step(c, p); kernels::b_kernel_cu::step(c, p); kernels::b_kernel_cu::lib::fill<float, 2>(c, p)';
  expectToLink(cwd, ['a/kernel.cu', 'b/kernel.cu'], ['a/kernel.hpp', 'b/kernel.hpp'], calls);
});

describe('a kernel that cannot be wrapped', () => {
  const cases = [
    ['static __global__ void k() {}', 'only its own file can name .* #include <cuguard/kernels/ops.cuh>'],
    ['template <class T> __global__ void k(T) {}', 'no explicit instantiation'],
    [
      'template <class T> __global__ void k(T) {} template __global__ void k(int);',
      'only its own file can name an instance',
    ],
    ['struct local { int n; }; __global__ void k(local) {}', 'local is declared in this file'],
    ['__global__ void k(mystery* m) {}', 'mystery is not declared in any file .* includeDirs'],
    [
      '#ifdef D\ntypedef double real;\n#else\ntypedef float real;\n#endif\n__global__ void k(real) {}',
      'real depends on the preprocessor',
    ],
    [
      '#define WIDE\n#include "steered.h"\nextern "C" __global__ void k(item) {}',
      'item is declared in steered.h, .* depends on WIDE',
    ],
    [
      '#include "device.h"\n__global__ void k(device_only) {}',
      'device_only is declared in device.h, .* has device code',
    ],
    ['#ifdef X\nstatic __global__ void k() {} // here\n#endif\n#include <cuguard/kernels/ops.cuh>', 'under an #if'],
    ['#include <cuguard/kernels/ops.cuh>\nstatic __global__ void k() {}', 'Put this line at the end of ops.cu'],
    ['#pragma pack(push, 1)\n#include "plain.h"\n#pragma pack(pop)\n__global__ void k(plain) {}', '#pragma pack'],
    [
      '#ifdef X\n#include "plain.h"\n#else\n#include "twin.h"\n#endif\n__global__ void k(plain) {}',
      'whether plain.h or twin.h',
    ],
    ['#include "unguarded.h"\n__global__ void k(bare) {}', 'has no include guard'],
    ['#ifndef k\n#define k lib_k\n#endif\n__global__ void k(int) {}', 'k is a macro'],
    ['#define A B\n#define B A\n__global__ void k(A) {}', 'defined through more than 16 other names'],
  ];

  test.for(cases)('gets a warning with its line, and no code: %s', ([source, reason]) => {
    const { cwd, warnings } = generate({
      'ops.cu': `__global__ void fine(int) {}\n${source}`,
      'plain.h': '#pragma once\nstruct plain { char c; double x; };',
      'twin.h': '#pragma once\nstruct plain { int n; };',
      'unguarded.h': 'struct bare { int n; };',
      'steered.h': '#pragma once\nstruct item {\n#ifdef WIDE\nlong more;\n#endif\nint n; };',
      'device.h': 'struct device_only { __device__ int f() { return threadIdx.x; } };',
    });
    const line = source.split('\n').findIndex((each) => each.includes('void k(')) + 2;
    expect(warnings).toEqual([
      expect.stringMatching(`^ops.cu:${line}: warning: kernel k has no launcher: .*${reason}`),
    ]);
    const header = readFileSync(path.join(cwd, 'include/cuguard/kernels/ops.hpp'), 'utf8');
    expect(header).toContain('void fine(');
    expect(header).not.toMatch(/\bk\b/);
  });
});

test('a default that means nothing outside its file is dropped, with those before it', () => {
  const { cwd, warnings } = generate({
    'ops.cu': 'int pick();\n__global__ void k(float a = 1, float b = pick(), float c = 3) {}',
  });
  expect(warnings).toEqual([
    expect.stringContaining('ops.cu:2: warning: kernel k has a launcher with no default for b'),
  ]);
  expect(readFileSync(path.join(cwd, 'include/cuguard/kernels/ops.hpp'), 'utf8')).toContain(
    'float a, float b, float c = 3) {',
  );
});

test('a file whose kernels are all in a header says so', () => {
  const { warnings } = generate({ 'ops.cu': '#include "impl.cuh"', 'impl.cuh': '__global__ void k() {}' });
  expect(warnings).toEqual([expect.stringContaining('for those in impl.cuh, list that file too')]);
});

test('the output depends on the signatures alone, and not on how or where the file was saved', () => {
  const source = '// café\n#include "t.h"\n__global__ void k(item* x, int n = 2) {}\n';
  const outputFor = (bytes) => {
    const cwd = scratch({ 't.h': '#pragma once\nstruct item {};' });
    writeFileSync(path.join(cwd, 'ops.cu'), bytes);
    expect(cuguard(['generate', '--libraries', 'runtime', '--kernels', 'ops.cu'], { cwd })).toMatchObject({
      exit: 0,
      stderr: '',
    });
    return contentsOf(path.join(cwd, 'include'));
  };
  const expected = outputFor(source);
  expect(expected['cuguard/kernels/ops.hpp']).toContain('#include "../../../t.h"');
  const saved = [
    `\uFEFF${source.replaceAll('\n', '\r\n').trimEnd()}`,
    Buffer.from(source, 'latin1'),
    Buffer.from(`\uFEFF${source}`, 'utf16le'),
    `\n\n${source.replace('{}', '{ x[n] = {}; }')}`,
  ];
  for (const bytes of saved) expect(outputFor(bytes)).toEqual(expected);
});

test("a file's name stays text", () => {
  const { cwd } = generate(
    { '3 "ö$&\n.cu': '__global__ void cuguard_k() {}' },
    '--kernels',
    '3 "ö$&\n.cu',
    '--prefix',
    'acme',
  );
  const folder = path.join(cwd, 'include/acme/kernels');
  expect(readdirSync(folder)).toEqual(['3 _ö___.hpp']);
  const input = '#include <acme/kernels/3 _ö___.hpp>\nvoid f() { acme::kernels::cuguard_k({acme::over(1)}); }';
  succeed('g++', ['-fsyntax-only', '-Iinclude', '-isystem', toolkitInclude, '-xc++', '-'], { cwd, input });
});

test.for([
  ['x'.repeat(4 * 2 ** 20 + 1), 'it is larger than 4 MiB'],
  ['\0\x01', 'it is not text'],
  ['(\n'.repeat(100_000), 'its brackets nest more than 200 deep'],
  [`\n${'"'.repeat(20_001)}`, 'line 2 is longer than 20000 characters'],
  ['__global__ void k();\n'.repeat(2001), 'it has more than 2000 kernels'],
  ['#if A\n#endif\n'.repeat(10_001), 'it has more than 20000 directives'],
  ['#if A\n'.repeat(20_001), 'its #if directives nest more than 200 deep'],
])('file %# is refused by name, and nothing is written', ([content, reason]) => {
  const cwd = scratch({ 'ops.cu': content });
  expect(cuguard(['generate', '--kernels', 'ops.cu'], { cwd })).toMatchObject({
    exit: 2,
    stderr: `cuguard: cannot read ops.cu: ${reason}\n`,
  });
  expect(readdirSync(cwd)).toEqual(['ops.cu']);
});
