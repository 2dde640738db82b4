// Builds and runs programs that use every form which the translation handles.
import path from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { CUGUARD, cuguard, markedLine, run, scratch, succeed } from '@cuguard/tools/testing';

const sourceOf = (name: string) => path.join(import.meta.dirname, 'translated', `${name}.cu`);

function build(name: string, ...flags: string[]): string {
  const program = path.join(scratch(), name);
  const warnings = ['-Xcompiler', '-Wall,-Wextra,-Werror'];
  succeed(process.execPath, [CUGUARD, 'cc', ...warnings, ...flags, sourceOf(name), '-o', program]);
  return program;
}

test('launches, kernels and shared memory work in every form', () => {
  expect(run(build('forms'), [])).toMatchObject({ exit: 0, stdout: 'device 0\ndevice 1\n' });
});

test("code under __CUDA_ARCH__ gives the GPU's result", () => {
  expect(run(build('architecture'), [])).toMatchObject({ exit: 0, stdout: '' });
});

test('a reset restores every form of device variable but the managed, and their names stay free for other things', () => {
  const stdout = '2 10 4 4 9\n194 92\n196 94\n';
  expect(run(build('variables', '--check', 'memory'), [])).toMatchObject({ exit: 0, stdout, stderr: '' });
});

test('a variable or a parameter may be declared with its name in parentheses', () => {
  const program = build('parentheses', '--check', 'memory', '-Xcompiler', '-Wno-parentheses');
  expect(run(program, [])).toMatchObject({ exit: 0, stdout: '0 53\n0 53\n', stderr: '' });
});

test('a parenthesis in a parameter may hold a type, and does not hide the bounds of a declaration', () => {
  const cwd = scratch({
    'main.cu': `namespace in { struct item {}; }
struct item {};
typedef int count;
__global__ void __launch_bounds__(32) k(int, float(item), float(in::item), float(count));
__global__ void k(int (n), float(item), float(in::item), float(count)) { printf("%d\\n", n); }
int main() {
  k<<<1, 1>>>(1, nullptr, nullptr, nullptr);
  k<<<1, 33>>>(2, nullptr, nullptr, nullptr);
  return cudaGetLastError() == cudaSuccess;
}`,
  });
  expect(cuguard(['cc', 'main.cu', '-run'], { cwd })).toMatchObject({ exit: 0, stdout: '1\n' });
});

test('a compiler error after translated code has its own file and line', () => {
  const cwd = scratch({
    'a b.cuh': '__global__ void k(int) {\r\n  extern __shared__ int words[];\r\n  words[0] = in_kernel;\r\n}\r\n',
    'main.cu': '#include "a b.cuh"\nint main() {\n  k<<<1,\n      1>>>(\n      in_argument);\n}\n',
  });
  const { stderr } = cuguard(['cc', '-c', 'main.cu'], { cwd });
  expect(stderr).toMatch(/a b\.cuh:3:\d+: error: .*in_kernel/);
  expect(stderr).toMatch(/main\.cu:5:7: error: .*in_argument/);
});

describe('what the CPU cannot run', () => {
  let program: string;
  beforeAll(() => {
    program = build('refusals');
  });

  test('does no harm unless it is reached', () => {
    expect(run(program, ['none'])).toMatchObject({ exit: 0, output: '' });
  });

  test.each([
    ['plain-call', 'this kernel was called without <<<...>>>'],
    ['no-kernel', 'the function before <<<...>>> is not a __global__ function'],
    ['device-launch', 'a launch from device code (dynamic parallelism) is not supported on the CPU'],
    ['ptx', 'inline PTX is not supported on the CPU'],
  ])('stops the program at its line: %s', (name, message) => {
    const file = sourceOf('refusals');
    const output = `cuguard: ${file}:${markedLine(file, name)}: ${message}\n`;
    expect(run(program, [name])).toMatchObject({ exit: 1, output });
  });
});
