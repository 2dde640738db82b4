import { InputError } from '@cuguard/core';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readSourceFile } from '../src/index.ts';

const summary = ({ scope, name, line, parameters }) =>
  `${line}: ${[...scope.namespaces.map((each) => each.name), name].join('::')}(${parameters.map((each) => each.type.replace('@', each.name)).join(', ')})`;

async function read(text) {
  const { kernels, unreadable } = await readSourceFile(text);
  return [...kernels.map(summary), ...unreadable.map(({ line, reason }) => `${line}: ${reason}`)];
}

const SAMPLE = `#ifndef SAMPLE_H
#define SAMPLE_H
// größe: __global__ void in_comment();
const char* text = R"x(__global__ void in_raw() { ")x", *more = "__global__ void in_string() {";
#if 0
__global__ void dead() {
#elif defined(__cplusplus)
extern "C" {
#endif
__global__ void __cluster_dims__(2, 1, 1) __launch_bounds__((64), 2)
	first(const float * __restrict__ in,   // why
	      int n[1'000]) {
#ifdef WIDE
  if (n[0] == '{') {
#else
  if (n[1]) {
#endif
    step<< <1, 1>> >([] __device__ (int) {});
  }
}
#ifdef __cplusplus
}
#endif
namespace a::b { template <class T = pair<int, int>, int N = (1 > 2)> static __global__ void second(T, void (*op)(int x)); }
#endif`;
const FOUND = ["11: first(const float* __restrict__ in, int n[1'000])", '24: a::b::second(T , void (*op)(int))'];

test.for([
  ['LF', SAMPLE],
  ['CRLF', SAMPLE.replaceAll('\n', '\r\n')],
  ['characters outside the basic plane', SAMPLE.replace('größe', '😀😀')],
])('finds the kernels and nothing else in a file with %s', async ([, text]) => {
  expect(await read(text)).toEqual(FOUND);
  const [first, second] = (await readSourceFile(text)).kernels;
  expect(first).toMatchObject({ form: 'definition', isStatic: false, scope: { externC: true, branches: [] } });
  expect(second).toMatchObject({ form: 'prototype', isStatic: true, scope: { externC: false } });
  expect(second.templateParameters.map(({ defaultValue }) => defaultValue)).toEqual(['pair<int, int>', '(1 > 2)']);
});

test.for([
  [
    '#ifdef N\nnamespace n {\n#endif\n__global__ void k() {}\n#ifdef N\n}\n#endif',
    '4: the #if on line 1 may put it in a namespace',
  ],
  ['__global__ void k(int a,\n#ifdef B\n int b,\n#endif\n int c) {}', '1: its declaration has an #if inside it'],
  ['__global__ void BOUNDS(64) k(int a) {}', '1: its declaration cannot be read'],
  ['__global__ int k(int a) {}', '1: its declaration cannot be read'],
  ['MY_NAMESPACE_BEGIN\n\n__global__ void k() {}\n', '3: the macro on line 1 may put it in a namespace'],
])('lists what it cannot read: %s', async ([text, line]) => {
  expect(await read(text)).toEqual([expect.stringContaining(line)]);
});

test.for([
  ['struct s { __host__ __device__ int f() { return 1; } };\nconstexpr int n = 1; inline void g() {}', true],
  ['#ifdef __CUDACC__\n__device__ int f() { return threadIdx.x; }\n#endif\n__global__ void k();', true],
  ['inline __device__ int f() { return 1; }', false],
  ['template <class T> __global__ void k() {}', false],
  ['void defined_here() {}', false],
  ['int counter;', false],
  ['struct s { __host__ __device__ int f() { return min(1, 2); } };', false],
  ['struct s {\n#ifdef __CUDACC__\n__device__ int f();\n#endif\n};', true],
  ['struct s {\n#if defined(__CUDA_ARCH__) && X\nint more;\n#endif\n};', false],
  ['#ifdef __CUDACC__\n#define HD __host__ __device__\n#else\n#define HD\n#endif\nstruct s { HD int f(); };', true],
  ['#ifdef __CUDACC__\ntypedef int word;\n#else\ntypedef long word;\n#endif\nstruct s { word w; };', false],
])('%s is a header for the host: %s', async ([text, isHostHeader]) => {
  expect((await readSourceFile(text)).whyNotForHost === undefined).toBe(isHostHeader);
});

test.for([
  ['#if A\n@a\n#elif 0\n@b\n#else\n@c\n#endif', 'a? c?'],
  ['#if A\n@a\n#elif true\n@b\n#else\n@c\n#endif', 'a? b?'],
  ['#if 0\n@a\n#elif B\n@b\n#endif\n@c', 'b? c'],
  ["#if A && 0\n@a it's dead\n#else\n@b\n#endif", 'b'],
  ['#if A || B && 0\n@a\n#endif\n#if A or B && 0\n@b\n#endif', 'a? b?'],
  ['#ifndef __cplusplus\n@a\n#if 1\n@b\n#endif\n#endif\n@c', 'c'],
  ['#ifndef K_H\n#define K_H 1\n@a\n#endif', 'a'],
  ['#ifndef TILE\n#define TILE 16\n@a\n#endif', 'a?'],
])('%j has the kernels %s, where "?" depends on the build', async ([text, wanted]) => {
  const { kernels } = await readSourceFile(text.replace(/@(\w)/g, '__global__ void $1();'));
  expect(kernels.map(({ name, scope }) => name + (scope.branches.length > 0 ? '?' : '')).join(' ')).toBe(wanted);
});

test('refuses deep nesting', async () => {
  await expect(readSourceFile('namespace n {'.repeat(201))).rejects.toThrow('nest more than 200 deep');
});

test('in mangled text, each __global__ that is still code is read or listed at most once, and nothing crashes', async () => {
  const edit = fc.tuple(
    fc.nat(SAMPLE.length),
    fc.nat(30),
    fc.constantFrom('', '{', '}', '(', '"', '/*', '\n#if X\n', '\n#endif\n', '<', ';'),
  );
  const property = fc.asyncProperty(fc.array(edit, { maxLength: 4 }), async (edits) => {
    const text = edits.reduce((all, [at, cut, put]) => all.slice(0, at) + put + all.slice(at + cut), SAMPLE);
    const found = await read(text).catch((error) => (error instanceof InputError ? [] : Promise.reject(error)));
    expect(found.length).toBeLessThanOrEqual(text.split('__global__').length - 1);
  });
  await fc.assert(property, { seed: 3, numRuns: 400 });
});
