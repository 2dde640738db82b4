import { findProgram } from '@cuguard/core';
import { CLANG, needProgram, scratch } from '@cuguard/tools/testing';
import { expect, test } from 'vitest';
import { cc } from './project.ts';

test('clang++ builds and runs a program, which gives the exit code', (context) => {
  needProgram(context, CLANG);
  const cwd = scratch({
    'main.txt': `#include <cstdlib>
__global__ void k(int code) { printf("%d\\n", code); }
int main(int, char** argv) { k<<<1, 1>>>(std::atoi(argv[1])); cudaDeviceSynchronize(); return 9; }`,
  });
  const args = ['-ccbin', findProgram(CLANG), '-x', 'cu', 'main.txt', '-Xcompiler=-Wall', '-run', '-run-args', '5'];
  expect(cc(cwd, args)).toMatchObject({ exit: 9, stdout: '5\n', stderr: '' });
});
