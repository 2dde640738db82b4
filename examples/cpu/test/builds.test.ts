// What the CPU backend refuses to compile, and programs of several parts.
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { packageRoot } from '@cuguard/core';
import { cuguard, run, runLater, scratch, succeed } from '@cuguard/tools/testing';
import { expect, test } from 'vitest';
import { CPU_FLAGS, SILENT, headers } from './support.ts';

const flagsFor = (include) => ['-std=c++17', ...CPU_FLAGS, `-I${include}`, `-I${include}/cuguard/cpu`];
const check = (input, ...flags) =>
  run('g++', [...flagsFor(headers()), ...flags, '-fsyntax-only', '-xc++', '-'], { input });

test('what is GPU-only fails to compile, and says so', () => {
  const refusals = [
    ['#include <cuguard/api/cublas.hpp>', 'cuBLAS is GPU-only'],
    ['__global__ void a(int* p) { extern __shared__ int s[]; *p = s[0]; }', 'extern_shared_is_gpu_only'],
    ['void b() { CUGUARD_LAUNCH(k<<<1, 1>>>()); }', 'chevrons are GPU-only'],
    ['void c() { k<<<1, 1>>>(); }', 'expected primary-expression'],
    ['void d() { (void)cudaIpcCloseMemHandle(nullptr); }', 'cudaIpcCloseMemHandle(...)'],
    ['void h() { (void)cudaFreeArray(nullptr); }', 'this CUDA function is GPU-only'],
    ['void i(cudaTextureObject_t) {}', 'this CUDA type is GPU-only'],
    ['void j() { (void)cuInit(0); }', 'cuInit(...)'],
    [
      'void e() { cuguard::launch(k, {cuguard::over(1), cuguard::cooperative()}); }',
      'cooperative launches and attributes are GPU-only',
    ],
    [
      'struct big { char bytes[32765]; }; void f(void (*kernel)(big)) { cuguard::launch(kernel, {cuguard::over(1)}, {}); }',
      '32,764 bytes at most',
    ],
  ];
  const start = '#include <cuda.h>\n#include <cuguard/graph.hpp>\n__global__ void k() {}\n';
  expect(
    check(
      `${start}void g() { cuguard::launch(k, {cuguard::over(1)}); }`,
      '-Wshadow',
      '-Wconversion',
      '-pedantic',
      '-fno-exceptions',
    ),
  ).toMatchObject(SILENT);
  const errors = check(start + refusals.map(([code]) => code).join('\n')).stderr.match(/error: .*/g);
  for (const [code, message] of refusals) expect(errors, code).toContainEqual(expect.stringContaining(message));
});

test.for([
  ['nvcc', ['-D__CUDACC__'], 'is for g++ or clang++'],
  ["the toolkit's headers", ['-DCUDART_VERSION=13000'], 'cannot be mixed'],
  ['no switch', ['-UCUGUARD_CPU'], '-DCUGUARD_CPU is missing'],
  ['C++14', ['-std=c++14'], 'needs C++17'],
])('the backend with %s is refused', ([, flags, message]) => {
  expect(check('#include <cuda_runtime.h>', ...flags).stderr).toContain(message);
});

test('the manual lists every function of the backend', () => {
  const manual = readFileSync(path.join(packageRoot, 'docs/cpu-support.md'), 'utf8');
  const header = readFileSync(path.join(headers(), 'cuguard/api/runtime.hpp'), 'utf8');
  const wrapped = header.slice(header.lastIndexOf('\n#else\n')).match(/(?<=MAY_FAIL \w+ )cuda\w+/g);
  expect(wrapped.length).toBeGreaterThan(40);
  expect(wrapped.filter((name) => !manual.includes(`\`${name.replace(/(?<=Memc.*|Mems.*)Async$/, '')}\``))).toEqual([]);
});

test('a library with its own copy shares the device, and a generated launcher reaches its kernel', async () => {
  const cwd = scratch({
    'ops.cu': `#include <acme/cuguard.cuh>
      __global__ void mirror(acme::span<int> values, int shift) {
        __shared__ acme::array<int, 4> copy;
        copy[threadIdx.x] = values[threadIdx.x];
        __syncthreads();
        values[threadIdx.x] = copy[3 - threadIdx.x + shift];
      }
      #include <acme/kernels/ops.hpp>
      __attribute__((visibility("default"))) void queue_mirror(int* values, int shift, cudaStream_t stream) {
        acme::kernels::mirror({acme::grid(1), acme::block(4), stream}, {values, 4}, shift);
      }`,
    'main.cpp': `#include <acme/check.hpp>
      #include <cuguard/cuguard.cuh>
      void queue_mirror(int*, int, cudaStream_t);
      int main(int argc, char**) {
        const cuguard::stream stream;
        cuguard::pinned_buffer<int> values(4);
        for (int i = 0; i < 4; ++i) values[i] = i;
        queue_mirror(values.data(), argc - 1, stream);
        stream.synchronize();
        ACME_CHECK(cudaDeviceSynchronize());
        return values[0] == 3 && values[3] == 0 ? 0 : 1;
      }`,
  });
  expect(cuguard(['generate', '--out', '.', '--prefix', 'acme', '--kernels', 'ops.cu'], { cwd }).exit).toBe(0);
  const flags = ['-std=c++17', ...CPU_FLAGS, '-I.', `-I${headers()}`];
  const library = ['-shared', '-fPIC', '-fvisibility=hidden', '-xc++', 'ops.cu', '-o', 'libops.so'];
  expect(await runLater('g++', [...flags, ...library], { cwd })).toMatchObject(SILENT);
  expect(await runLater('g++', [...flags, 'main.cpp', './libops.so', '-o', 'main'], { cwd })).toMatchObject(SILENT);
  succeed('./main', [], { cwd });
  // So that it can be linked with code for a GPU, no symbol is that of the real runtime or of a GPU build.
  const symbols = succeed('nm', ['-C', '--extern-only', 'main'], { cwd }).stdout;
  expect(symbols).toMatch(/cuguard::v\w+_cpu::/);
  expect(symbols).not.toMatch(/ cuda[A-Z]\w*(\(|$)|cuguard::v[\d_]+::/m);
  expect(run('./main', ['wrong'], { cwd }).stderr).toMatch(
    /in kernel mirror\n {2}index 4, size 4\n {2}at +ops.cu:6,.*ops.cu:10.*\(confirmed\)/s,
  );
});
