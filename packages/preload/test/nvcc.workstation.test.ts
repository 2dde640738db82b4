// The host code that nvcc writes stands between a launch and the driver. It must not be taken for the user's line.
import path from 'node:path';
import { markedLine, runJson, scratch, succeed } from '@cuguard/tools/testing';
import { expect, test } from 'vitest';
import { HEALTHY, build } from './stand-in.ts';

const source = path.join(import.meta.dirname, 'stand-in-kernels.cu');
const runtime = build('runtime', 'libcudart.so', '-shared', '-fPIC');

function failuresOf(file, level, env = {}) {
  const program = path.join(scratch(), 'kernels');
  const linking = ['-cudart=none', '-cudadevrt=none', `-Xlinker=${runtime},--allow-shlib-undefined`];
  succeed('nvcc', ['-std=c++17', '-g', level, file, ...linking, '-o', program]);
  return runJson([program], { env: { ...HEALTHY.env, ...env } }).report.failures;
}

// Only GNU's addr2line misreads the names of files.
const withoutLlvm = () => ({ PATH: `${scratch({ 'llvm-addr2line': '#!/bin/sh\nexit 1' })}:${process.env.PATH}` });

test.for([
  ['-O0', 'LLVM'],
  ['-O2', 'LLVM'],
  ['-O2', 'GNU'],
])("each kind of kernel has the line of its launch, with %s and %s's addr2line", ([level, maker]) => {
  const failures = failuresOf(source, level, maker === 'GNU' ? withoutLlvm() : {});
  expect(failures).toHaveLength(8);
  for (const { kernel, place } of failures) {
    const line = markedLine(source, kernel.replace('(anonymous namespace)::', ''));
    expect.soft(place, kernel).toMatchObject({ file: source, line });
  }
});

test("a launch in a template is not given one of nvcc's temporary files", () => {
  const lines = [
    '__global__ void k() {}',
    'template <class K> void go(K kernel) { kernel<<<0, 1>>>(); }',
    'int main() { go(k); }',
  ];
  const file = path.join(scratch({ 'a b.cu': lines.join('\n') }), 'a b.cu');
  expect(failuresOf(file, '-O0', withoutLlvm())).toMatchObject([{ place: { file, line: 2, source: lines[1] } }]);
});
