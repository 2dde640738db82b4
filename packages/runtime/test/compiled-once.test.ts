// cuguard.cpp, and files that are built with -DCUGUARD_COMPILED. The CPU backend lets the programs run anywhere.
import path from 'node:path';
import { runtimePath } from '@cuguard/core';
import { run, scratch, succeed } from '@cuguard/tools/testing';
import { beforeAll, expect, test } from 'vitest';
import { STRICT, gxx } from './support.ts';

const cwd = scratch({
  'kernel.cpp': `#include <cuguard/cuguard.cuh>
    __global__ void fill(cuguard::span<int> values) { values[threadIdx.x] = 1; }
    void start(cuguard::span<int> values, int threads) {
      cuguard::launch(fill, {cuguard::grid(1), cuguard::block(threads)}, values);
    }`,
  'main.cpp': `#include <cuguard/cuguard.cuh>
    void start(cuguard::span<int>, int);
    int main(int, char** argv) try {
      cuguard::device_buffer<int> values(4);
      start(values, std::atoi(argv[1]));
      cuguard::synchronize(nullptr);
    } catch (const cuguard::error& failure) {
      std::puts(failure.what());
    }`,
});

const CLEAN = { exit: 0, stderr: '' };
const LIBRARY = runtimePath('src/cuguard.cpp');
const compile = (source, object, ...flags) =>
  expect(gxx([...STRICT, '-fPIC', ...flags, '-c', source, '-o', object], { cwd })).toMatchObject(CLEAN);
const symbolsOf = (file, ...flags) => succeed('nm', ['-C', ...flags, file], { cwd }).stdout;

beforeAll(() => {
  for (const [name, source] of Object.entries({ library: LIBRARY, kernel: 'kernel.cpp', main: 'main.cpp' }))
    compile(source, `${name}.o`, '-DCUGUARD_CPU', '-DCUGUARD_COMPILED');
  compile('kernel.cpp', 'header-only.o', '-DCUGUARD_CPU');
  compile(LIBRARY, 'for-gpu.o', '-DCUGUARD_COMPILED', '-O2');
});

test.for([
  ['every file uses the library', ['main.o', 'kernel.o', 'library.o']],
  ['the library is linked twice', ['library.o', 'main.o', 'kernel.o', 'library.o']],
  ['a header-only file comes first', ['header-only.o', 'main.o', 'library.o']],
  ['a header-only file comes last', ['main.o', 'library.o', 'header-only.o']],
])('a fault is reported in full, and a healthy launch passes, if %s', ([, objects]) => {
  succeed('g++', [...objects, '-pthread', '-o', 'program'], { cwd });
  const outputWith = (threads) => run(path.join(cwd, 'program'), [threads]).stdout;
  expect(outputWith('4')).toBe('');
  expect(outputWith('5')).toMatch(/kernel fill\n {2}index 4, size 4\n.*kernel.cpp:2.*\n.*kernel.cpp:4.*\(confirmed\)/);
  expect(outputWith('2000')).toContain("block.x is 2000, and this device's limit is 1024");
});

test('a file that is built for the library has none of its code, and does not link without it', () => {
  expect(symbolsOf('header-only.o', '--defined-only')).toMatch(/::describe_|::report::/);
  expect(symbolsOf('kernel.o', '--defined-only')).not.toMatch(/::describe_|::report::/);
  const { exit, stderr } = run('g++', ['main.o', 'kernel.o', '-pthread'], { cwd });
  expect({ exit, stderr }).toEqual({ exit: 1, stderr: expect.stringContaining('undefined reference to `cuguard::') });
});

test('the library defines every function that the headers declare', () => {
  const input = '#include <cuguard/graph.hpp>\n#include <cuguard/recovery.hpp>';
  const { stdout } = gxx(['-DCUGUARD_COMPILED', '-E', '-P', '-xc++', '-'], { input, maxBuffer: 2 ** 26 });
  const declared = stdout.matchAll(/visibility\("hidden"\)\)\)(?!\s*inline)[^;{(]*?([\w~]+)\(/g);
  const names = [...declared].map(([, name]) => name);
  const defined = symbolsOf('for-gpu.o', '--defined-only');
  expect(names).toEqual(expect.arrayContaining(['run_launch', 'begin_capture', '~report', 'bad_job_failure']));
  expect(names.filter((name) => !defined.includes(`::${name}(`))).toEqual([]);
});

// An exported function could be replaced by another module's copy, which calls another cudart.
test('a shared library exports no function of the library', () => {
  succeed('g++', ['-shared', 'for-gpu.o', '-o', 'library.so'], { cwd });
  const exported = symbolsOf('library.so', '--dynamic', '--defined-only').match(/(?<= [TW] )cuguard::[^(]*/g) ?? [];
  expect(exported.filter((name) => !/error::|::(error|parcel)$/.test(name))).toEqual([]);
});

test('without the flag, cuguard.cpp is empty, so a build that picks it up by a pattern is not harmed', () => {
  succeed('g++', ['-std=c++11', ...STRICT, '-I', runtimePath('include'), '-c', LIBRARY, '-o', 'empty.o'], { cwd });
  expect(run('nm', ['empty.o'], { cwd }).stdout).toBe('');
});

test("header-only use leaves the options for the user's own code as they were", () => {
  const code = `extern "C" float sum(float* a, int* b, int n) {
    float s = 0;
    for (int i = 0; i < n; ++i) s += a[i] / 7, b[i] = n + 1 > n;
    return s;
  }`;
  const assemblyOf = (input, flags) => {
    const { stdout } = gxx([...flags, '-S', '-xc++', '-', '-o-'], { input, maxBuffer: 2 ** 26 });
    return /^sum:.*?cfi_endproc/ms.exec(stdout)[0].replace(/\.L[A-Z]*\d+/g, 'label');
  };
  for (const flags of [
    ['-O3', '-ffast-math'],
    ['-Os', '-fwrapv', '-fno-strict-aliasing'],
  ])
    expect(assemblyOf(`#include <cuguard/cuguard.cuh>\n${code}`, flags)).toBe(assemblyOf(code, flags));
});

test("nvcc takes a user's types with internal linkage, in views, buffers and launches", () => {
  const source = `#include <cuguard/cuguard.cuh>
    namespace { struct item { int value; }; __global__ void set(cuguard::span<item> all, item one) { all[0] = one; } }
    void use() { cuguard::device_buffer<item> all(1); cuguard::launch(set, {cuguard::over(1)}, all, item{}); }`;
  const flags = ['-std=c++17', '-DCUGUARD_COMPILED', '-Werror=all-warnings', `-Xcompiler=${STRICT}`];
  const result = run('nvcc', [...flags, '-I', runtimePath('include'), '-c', 'a.cu'], {
    cwd: scratch({ 'a.cu': source }),
  });
  expect(result).toMatchObject(CLEAN);
});
