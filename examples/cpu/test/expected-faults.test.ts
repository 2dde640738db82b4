// Runs the examples of docs/checks.md with the real frameworks, against each kind of fault.
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { packageRoot } from '@cuguard/core';
import { CUGUARD, needGpu, run, scratch, skipOrFail, skipWithoutGpu, succeed } from '@cuguard/tools/testing';
import { describe, expect, test } from 'vitest';
import { CPU_FLAGS, headers, once } from './support.ts';

const GUARDED = `#include <cuguard/cuguard.cuh>
__global__ void store(cuguard::span<int> out) { out[threadIdx.x] = 1; }
void fill(int count) {
  cuguard::device_buffer<int> out(4);
  cuguard::launch(store, {cuguard::grid(1), cuguard::block(count)}, out);
  cuguard::synchronize(nullptr);
}`;

const plain = (index) => `#include <cstdlib>
__global__ void store(int* out) { out[${index}] = threadIdx.x; }
void fill(int count) {
  int* out;
  cudaMalloc(&out, 4 * sizeof(int));
  store<<<1, count>>>(out);
  if (cudaDeviceSynchronize() != cudaSuccess || cudaFree(out) != cudaSuccess) std::abort();
}`;

/** Compiles `fill` once, and gives the command that links it. */
const subject = (source, [program, ...command], flags = []) =>
  once(() => {
    const cwd = scratch({ 'fill.cu': source });
    succeed(program, [...command, '-std=c++17', ...flags, '-c', 'fill.cu', '-o', 'fill.o'], { cwd });
    return [program, ...command, path.join(cwd, 'fill.o')];
  });

const checked = (check) => [process.execPath, CUGUARD, 'cc', '--check', check];
const onCpu = once(() => subject(GUARDED, ['g++'], [...CPU_FLAGS, `-I${headers()}`, '-xc++'])());
const onGpu = once(() => subject(GUARDED, ['nvcc', '-arch=native'], [`-I${headers()}`])());
const OVERRUN = 'out-of-bounds access';
const ON_CPU = [
  ['a guard', onCpu, OVERRUN],
  ['--check memory', subject(plain('threadIdx.x'), checked('memory')), 'overrun in kernel'],
  ['--check races', subject(plain('threadIdx.x % 4'), checked('races')), 'race in kernel'],
];

const page = readFileSync(path.join(packageRoot, 'docs/checks.md'), 'utf8');

describe.for([
  {
    name: 'GoogleTest',
    header: 'gtest/gtest.h',
    libraries: ['-lgtest_main', '-lgtest'],
    last: 'TEST(Fill, StillFits) { fill(4); }',
    passed: '[  PASSED  ] 3 tests',
  },
  {
    name: 'Catch2',
    header: 'catch2/catch.hpp',
    libraries: ['-lCatch2WithMain'],
    last: 'TEST_CASE("fill still fits") { fill(4); }',
    passed: 'in 3 test cases',
  },
])('$name', ({ name, header, libraries, last, passed }) => {
  // The expected words come from the environment, so that one object serves every kind of fault.
  const tests = once(() => {
    const [, code] = new RegExp(`^### ${name}$.*?^\`\`\`c\\+\\+\\n(.*?)^\`\`\``, 'ms').exec(page);
    const cwd = scratch({ 'tests.cpp': code.replace(`"${OVERRUN}"`, 'std::getenv("WORDS")') + last });
    succeed('g++', ['-Wall', '-Wextra', '-Werror', '-c', 'tests.cpp'], { cwd });
    return path.join(cwd, 'tests.o');
  });

  function link(context, built) {
    const found = run('g++', ['-E', '-xc++', '-'], { input: `#if !__has_include(<${header}>)\n#error\n#endif` });
    skipOrFail(context, found.exit === 0 ? '' : `${name} is not installed`);
    const program = path.join(scratch(), 'my tests');
    const [linker, ...command] = built();
    succeed(linker, [...command, tests(), ...libraries, '-lpthread', '-o', program]);
    return (WORDS) => run(program, [], { env: { WORDS } });
  }

  test.for(ON_CPU)('expects the fault of %s, between two tests that use CUDA', ([, built, words], context) => {
    const expecting = link(context, built);
    expect(expecting(words)).toMatchObject({ exit: 0, stdout: expect.stringContaining(passed) });
    expect(expecting('some other fault')).toMatchObject({ exit: 1, stdout: expect.stringContaining(words) });
  });

  test('expects the fault of a guard on a GPU', (context) => {
    skipWithoutGpu(context);
    const expecting = link(context, onGpu);
    needGpu(context);
    expect(expecting(OVERRUN)).toMatchObject({ exit: 0, stdout: expect.stringContaining(passed) });
  });
});
