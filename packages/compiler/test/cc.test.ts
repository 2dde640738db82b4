import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync, readdirSync } from 'node:fs';
import path from 'node:path';
import { packageRoot } from '@cuguard/core';
import { CUGUARD, contentsOf, generated, run, scratch, succeed } from '@cuguard/tools/testing';
import { describe, expect, test } from 'vitest';
import { NO_TOOLKIT, SOURCES, cc } from './project.ts';

const CLEAN = { exit: 0, stderr: '' };
const refusal = (message) => ({ exit: 2, stderr: `cuguard: ${message}\n` });

test("make builds a project with nvcc's flags, and leaves only what it asked for", () => {
  const Makefile = `FLAGS = -std=c++11 -arch=sm_80 -MMD -Xcompiler -Wall,-Wextra,-Werror
app: main.o sum.o link.o libfill.a
\t$(CXX) main.o sum.o link.o -L. -lfill -lcudart -o $@
link.o: libfill.a
\t$(NVCC) -dlink $< -o $@
libfill.a: fill.o plain.c old.cpp
\t$(NVCC) -std=c++11 -lib $^ -o $@
fill.o: fill.cu
\t$(NVCC) $(FLAGS) -dc $<
sum.o: sum.c
\t$(NVCC) $(FLAGS) -c $<
main.o: main.cpp
\t$(CXX) -std=c++11 -c $< -o $@
`;
  const inFolder = Object.entries({ ...SOURCES, Makefile }).map(([name, text]) => [`my project/${name}`, text]);
  const [cwd, TMPDIR] = [path.join(scratch(Object.fromEntries(inFolder)), 'my project'), scratch()];
  const command = `'${process.execPath}' '${CUGUARD}' cc`;
  const env = { ...NO_TOOLKIT, TMPDIR };
  expect(run('make', ['-s', '-j2', `NVCC=${command}`, `CXX=${command} --host`], { cwd, env })).toMatchObject(CLEAN);
  expect(run('./app', [], { cwd })).toMatchObject({ ...CLEAN, stdout: '7\n' });

  const { 'fill.d': rule, ...rest } = contentsOf(cwd);
  expect(rule).toBe('fill.o: fill.cu count.h\n');
  expect(rest).toMatchObject(SOURCES);
  expect(Object.keys(rest).filter((name) => !(name in SOURCES))).toEqual(
    'Makefile app fill.o libfill.a link.o main.o sum.d sum.o'.split(' '),
  );
  expect(readdirSync(TMPDIR)).toEqual([]);
});

test.for([
  ['cuguard', 'abort'],
  ['acme', 'throw'],
])('headers generated as %s, which %s, work beside chevrons', ([prefix, policy]) => {
  const include = generated('--libraries', 'runtime', '--prefix', prefix, '--on-failure', policy);
  const cwd = scratch({
    'main.cu': `#include <${prefix}/cuguard.cuh>
__global__ void put(${prefix}::span<int> values) { values[threadIdx.x] = 3; }
__global__ void show(const int* values) { printf("%d\\n", values[1]); }
int main() try {
  ${prefix}::device_buffer<int> values(2);
  ${prefix}::launch(put, {${prefix}::grid(1), ${prefix}::block(2)}, values);
  show<<<1, 1>>>(values.data());
  ${prefix}::synchronize(nullptr);
  fflush(stdout);
  ${prefix}::launch(put, {${prefix}::grid(1), ${prefix}::block(3)}, values);
  ${prefix}::synchronize(nullptr);
} catch (const std::exception& error) {
  fputs(error.what(), stderr);
  return 4;
}`,
  });
  expect(cc(cwd, ['-G', '-I', include, '-I', path.join(include, prefix, 'cpu'), 'main.cu'])).toMatchObject(CLEAN);
  expect(run('./a.out', [], { cwd })).toMatchObject({
    exit: policy === 'abort' ? 'SIGABRT' : 4,
    stdout: '3\n',
    stderr: expect.stringContaining('main.cu:2'),
  });
});

describe('a toolkit on the include path', () => {
  const toolkit = scratch({
    'cuda_runtime.h': '#error this is the real one\n',
    'cublas_v2.h': '',
    'other_library.h': '#define OTHER 42\n',
  });
  const cwd = scratch({
    'good.cu': '#include <cuda_runtime.h>\n#include <other_library.h>\nint other = OTHER;\n',
    'blas.cpp': '\n#include <cublas_v2.h>\n',
  });

  test.for([
    [['-I', toolkit], {}],
    [[`-Xcompiler=-isystem${toolkit}`], {}],
    [[], { CPATH: toolkit }],
  ])('gives only the headers of other libraries: %j', ([flags, env]) => {
    expect(cc(cwd, [...flags, '-E', 'good.cu', '-o', 'good.ii'], env)).toMatchObject(CLEAN);
    expect(readFileSync(path.join(cwd, 'good.ii'), 'utf8')).toMatch(/int other =[^;]*42/);
    expect(cc(cwd, [...flags, '-c', 'blas.cpp'], env)).toMatchObject(
      refusal('blas.cpp:2: <cublas_v2.h> is GPU-only: cuguard cc does not support it'),
    );
  });
});

test.for(['thrust/sort.h', 'mma.h'])('<%s> gets one message', (header) => {
  expect(cc(scratch({ 'a.cu': `// one\n\n#include <${header}>\n` }), ['a.cu'])).toMatchObject(
    refusal(`a.cu:3: <${header}> is GPU-only: cuguard cc does not support it`),
  );
});

test("the compiler's errors have the user's file and line, and leave no temporary file", () => {
  const [cwd, TMPDIR] = [scratch({ 'a.cu': '\nint x = nothing;\n', 'b.cu': '#include "curl.h"\n' }), scratch()];
  expect(cc(cwd, ['a.cu'], { TMPDIR })).toMatchObject({ exit: 1, stderr: expect.stringMatching(/^a\.cu:2:.*nothing/) });
  expect(cc(cwd, ['b.cu'], { TMPDIR })).toMatchObject({ exit: 1, stderr: expect.stringMatching(/^b\.cu:1:.*curl\.h/) });
  expect(readdirSync(TMPDIR)).toEqual([]);
});

test('a signal leaves no temporary file', async () => {
  const script = '#!/bin/sh\n[ "$1" = --version ] || { kill -TERM $PPID; exec sleep 5; }\n';
  const [cwd, TMPDIR] = [scratch({ 'a.cu': '', slow: script }), scratch()];
  const child = spawn(process.execPath, [CUGUARD, 'cc', '-ccbin', './slow', 'a.cu'], {
    cwd,
    env: { ...process.env, TMPDIR },
  });
  expect(await once(child, 'exit')).toEqual([null, 'SIGTERM']);
  expect(readdirSync(TMPDIR)).toEqual([]);
});

test.for([
  ['', 'there is no file to compile. Add --help for usage.'],
  ['gone.cu', 'cannot use gone.cu: no such file or directory'],
  ['notes.txt', 'cannot tell the language of notes.txt. Add -x cu, -x c++ or -x c.'],
  ['a.cu -o ./a.cu', '-o would overwrite the input a.cu'],
  ['-c a.cu a.cu -o a.o', 'with -c, -o needs a single source file'],
  ['a.cu -lcublas', '-lcublas is GPU-only: cuguard cc does not support that library'],
])('"%s" is refused', ([line, message]) => {
  expect(cc(scratch({ 'a.cu': '', 'notes.txt': '' }), line.split(' '))).toMatchObject(refusal(message));
});

test('-M prints a rule, and questions reach the host compiler', () => {
  const cwd = scratch(SOURCES);
  expect(cc(cwd, ['-MM', '-odir', 'out', 'fill.cu'])).toMatchObject({ stdout: 'out/fill.o: fill.cu count.h\n' });
  const { stdout } = succeed('g++', ['-dumpversion']);
  expect(cc(cwd, ['.c', '-Xcompiler', '-dumpversion'])).toMatchObject({ ...CLEAN, stdout });
  expect(cc(cwd, ['--host', '--check', 'memory', '-dumpversion'])).toMatchObject({ ...CLEAN, stdout });
});

test("fast maths for the host does not change a kernel's results", () => {
  const cwd = scratch({ 'a.cu': '#if defined(__FAST_MATH__) || !defined(__OPTIMIZE__)\n#error\n#endif\n' });
  expect(cc(cwd, ['-G', '-Xcompiler=-Ofast,-ffast-math', '-M', 'a.cu'])).toMatchObject(CLEAN);
});

test('a link never mixes checks, and takes the check of its objects', () => {
  const cwd = scratch({
    'plain.c': SOURCES['plain.c'],
    'main.cu': `__global__ void k(int* values) { values[threadIdx.x] = 1; }
int main() { int* values; cudaMalloc(&values, 4); k<<<1, 2>>>(values); cudaDeviceSynchronize(); }`,
  });
  const advice = 'Clean the build, and use one check for all of it.';
  expect(cc(cwd, ['-c', 'main.cu'], { CUGUARD_CPU_CHECK: 'memory' })).toMatchObject(CLEAN);
  expect(cc(cwd, ['-lib', 'plain.c', '-o', 'libplain.a'])).toMatchObject(CLEAN);

  expect(cc(cwd, ['--check', 'races', 'main.o'])).toMatchObject(
    refusal(`main.o was built with --check memory, but this command has --check races. ${advice}`),
  );
  expect(cc(cwd, ['main.o', '-L.', '-lplain'])).toMatchObject(
    refusal(`libplain.a was built with no --check, but main.o has --check memory. ${advice}`),
  );
  expect(existsSync(path.join(cwd, 'a.out'))).toBe(false);

  expect(cc(cwd, ['main.o'])).toMatchObject(CLEAN);
  expect(run('./a.out', [], { cwd })).toMatchObject({ exit: 1, stderr: expect.stringContaining('main.cu:1') });
});

test("the manual's example fails its check at the marked line, and passes once it is mended", () => {
  const [, code] = /^```cpp\n(.*?)^```/ms.exec(readFileSync(path.join(packageRoot, 'docs/cpu.md'), 'utf8'));
  const cwd = scratch({ 'scale.cu': code, 'mended.cu': code.replace('i <= count', 'i < count') });
  const line = code.split('\n').findIndex((each) => each.includes('i <= count')) + 1;
  expect(cc(cwd, ['--check', 'memory', 'scale.cu', '-run'])).toMatchObject({
    exit: 1,
    stderr: expect.stringContaining(`scale.cu:${line}`),
  });
  expect(cc(cwd, ['--check', 'memory', 'mended.cu', '-run'])).toMatchObject(CLEAN);
});

test("the host compiler's flag lets a shift by the type's width pass", () => {
  const cwd = scratch({
    'shift.cu': `__global__ void shift(int by, int* out) { *out = 1 << by; }
int main() { int* out; cudaMalloc(&out, 4); shift<<<1, 1>>>(40, out); return cudaDeviceSynchronize() != 0; }`,
  });
  expect(cc(cwd, ['shift.cu', '-run']).exit).toBe(1);
  expect(cc(cwd, ['-Xcompiler', '-fno-sanitize=shift-exponent', 'shift.cu', '-run'])).toMatchObject(CLEAN);
});
