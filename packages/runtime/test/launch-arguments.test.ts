// Which arguments launch takes, and what a compiler says of the wrong ones.
import { runtimePath } from '@cuguard/core';
import { run, scratch, toolkits } from '@cuguard/tools/testing';
import { describe, expect, test } from 'vitest';
import { STRICT, gxx } from './support.ts';

const unit = (statements) => `#include <cuguard/cuguard.cuh>
  using namespace cuguard;
  struct pair { int a; float b; };
  struct flags { int low : 4; };
  __global__ void scale(span<float>, float, int*) {}
  __global__ void shaped(span2d<const float>, pair) {}
  __global__ void pointed(ptr<float>, restrict_ptr<const float>, strided<float, 2>) {}
  __global__ void twice(int) {}
  __global__ void twice(float*, long) {}
  template <int N = 4> __global__ void plain() {}
  template <class F> __global__ void each(size_t, F) {}
  template <class T> __global__ void fill(T* __restrict__, int, T) {}
  template <int N, class T> __global__ void tiled(span<T>) {}
  void use(device_buffer<float>& x, const device_buffer<float>& fixed, int n, flags& bits) {
    (void)x, (void)fixed, (void)n, (void)bits;
#line 1000 "user.cu"
${statements.join(';\n')};
  }`;

const HEALTHY = [
  'launch(scale, {over(1)}, x, 1, 0)',
  'launch(&scale, {over(1)}, x.view(), 1.0, NULL)',
  'launch(scale, {over(1)}, {x.data(), n}, {}, nullptr)',
  '(void)try_launch(shaped, {over(1)}, {fixed, n, 2}, {1, 2})',
  'launch(pointed, {over(1)}, x, x.data(), {x, {n, n}, {1, n}})',
  'launch(pointed, {over(1)}, 0, NULL, strided<float, 2>())',
  'launch(pointed, {over(1)}, nullptr, fixed, strided<float, 2>())',
  'launch<int>(twice, {over(1)}, bits.low)',
  'launch<float*, long>(twice, {over(1)}, 0, 1)',
  'launch(twice, {over(1)}, x.data(), n)',
  'launch(plain<>, {over(1)})',
  'launch(each<pair>, {over(1)}, bits.low, {1, 2})',
  'launch(each, {over(1)}, 4, pair{})',
  '(void)try_launch(fill, {over(1)}, x.data(), x.size(), 1.0f)',
  'launch(tiled<8>, {over(1)}, fixed)',
];

const TOO_FEW = 'too few arguments for the kernel';
const TOO_MANY = 'too many arguments for the kernel';
const WRONG = 'could not convert an argument to the type that the kernel takes';

// Each has the message, and the facts that go with it, without spaces or namespaces.
const MISTAKES = [
  ['launch(scale, {over(1)}, x)', TOO_FEW, 'ArgumentNumber=2,KernelTakes=float]'],
  ['(void)try_launch(scale, {over(1)}, x, 1)', TOO_FEW, 'ArgumentNumber=3,KernelTakes=int*]'],
  ['launch(scale, {over(1)}, x, 1, 0, 2.0)', TOO_MANY, 'ArgumentNumber=4,Given=double]'],
  ['(void)try_launch(plain<>, {over(1)}, n)', TOO_MANY, 'ArgumentNumber=1,Given=int]'],
  ['launch(scale, {over(1)}, x, 1, n)', WRONG, 'ArgumentNumber=3,KernelTakes=int*,Given=int]'],
  ['launch(scale, {over(1)}, x, &n, NULL)', WRONG, 'ArgumentNumber=2,KernelTakes=float,Given=int*]'],
  ['launch(fill<int>, {over(1)}, 0, 2.5, 1)', WRONG, 'ArgumentNumber=2,KernelTakes=int,Given=double]'],
  [
    '(void)try_launch(scale, {over(1)}, fixed, 1, 0)',
    WRONG,
    'ArgumentNumber=1,KernelTakes=span<float>,Given=constdevice_buffer<float>]',
  ],
];

const withNvcc = (nvcc) => (cwd) => {
  const flags = ['-std=c++17', '-I', runtimePath('include'), '-Werror=all-warnings', `-Xcompiler=${STRICT}`];
  return run(nvcc, [...flags, '-DCUGUARD_COMPILED', '-c', 'unit.cu'], { cwd });
};

describe.for([
  {
    name: 'g++',
    compiler: (cwd) => gxx([...STRICT, '-DCUGUARD_COMPILED', '-fsyntax-only', '-xc++', 'unit.cu'], { cwd }),
  },
  ...toolkits().map(({ release, nvcc }) => ({ name: `nvcc ${release}`, compiler: withNvcc(nvcc) })),
])('with $name', ({ compiler }) => {
  const compile = (statements) => compiler(scratch({ 'unit.cu': unit(statements) }));

  test('braces, null pointers, overloads and templates compile', () => {
    expect(compile(HEALTHY)).toMatchObject({ exit: 0, output: '' });
  });

  test('each wrong argument gives one short error that names it and its line', () => {
    const { output } = compile(MISTAKES.map(([statement]) => statement));
    const errors = output.split(/^(?=.*(?:In instantiation of|\): error:))/m).filter((each) => each.includes('error:'));
    expect(errors, output).toHaveLength(MISTAKES.length);
    for (const [i, [, message, facts]] of MISTAKES.entries()) {
      const error = errors.find(
        (each) => each.includes(`user.cu:${1000 + i}:`) || each.includes(`${1000 + i} of user.cu`),
      );
      expect(error).toContain(message);
      expect(
        error
          .replaceAll(';', ',')
          .replace(/\s|\w+::/g, '')
          .replaceAll(',stop>', '>'),
      ).toContain(facts);
      expect(error.split('\n').filter(Boolean).length).toBeLessThanOrEqual(7);
      expect(error.replaceAll(runtimePath('include'), '').length).toBeLessThan(1300);
    }
  });

  test('a template that the arguments do not decide is told to give its own', () => {
    const { exit, output } = compile(['launch(fill, {over(1)}, x.data(), n, 1.0)']);
    expect(exit).not.toBe(0);
    expect(output).toContain("write the template's arguments, as in kernel<decltype(f)>");
    expect(output).toMatch(/user\.cu[:(]1000/);
    expect(output.split('\n').filter(Boolean).length).toBeLessThanOrEqual(14);
  });
});
