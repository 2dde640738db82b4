import { describe, expect, test } from 'vitest';
import { expectMarked, inFunction } from './support.ts';

const B = '«broken-check»';
const USES = inFunction('CHECK(cudaFree(p));\nCHECK(cudaSetDevice(0));');

describe('a sound check is discovered', () => {
  test.each([
    ['a block', '#define CHECK(x) do { cudaError_t e = (x); if (e) { fail(e, #x); } } while (0)'],
    ['a condition', '#define CHECK(x) if ((x) != cudaSuccess) abort()'],
    ['an expression', '#define CHECK(...) ({ auto e = (__VA_ARGS__); if (e) abort(); e; })'],
    ['a function', 'static void CHECK(cudaError_t e) { if (e) abort(); }'],
    [
      'a template behind a macro',
      'template <class T> T test(T e, const char*) { if (e) exit(1); return e; }\n#define CHECK(x) test((x), #x)',
    ],
    ['another name for one', 'void test(cudaError_t e) { if (e) abort(); }\n#define CHECK test'],
    ['one that prints before it asserts', 'void CHECK(cudaError_t e) { if (e) { print(e); assert(!e); } }'],
    ['one that evaluates in either branch', '#define CHECK(x) if (quiet) report(x); else fail(x)'],
    [
      'one that only names its argument again',
      '#define TEXT(x) #x\n#define CHECK(x) { decltype(x) e = x; fail(e, TEXT(x)); }',
    ],
    ['one that is empty without CUDA', '#ifdef USE_CUDA\n#define CHECK(x) report(x)\n#else\n#define CHECK(x)\n#endif'],
    [
      'one that is louder in debug builds',
      '#ifdef DEBUG\n#define CHECK(x) log(x)\n#else\n#define CHECK(x) report(x)\n#endif',
    ],
    [
      'one that tests the last error',
      '#define CHECK(x) do { x; cudaError_t e = cudaGetLastError(); if (e != cudaSuccess) exit(1); } while (0)',
    ],
    [
      'one that passes it to such a one',
      '#define RUN(x) { (void)(x); cudaDeviceSynchronize(); report(cudaPeekAtLastError()); }\n#define CHECK(x) RUN(x)',
    ],
    ['one that acts in its else', '#define CHECK(x) { auto e = x; if (e == cudaSuccess) {} else abort(); }'],
    ['one that acts in its condition', '#define CHECK(x) if ((x) != cudaSuccess && fail()) {}'],
    ['one that keeps it in its condition', '#define CHECK(x) if ((state.last = (x))) {}'],
    ['one that acts under an #if', 'void CHECK(cudaError_t e) { if (e) {\n#ifdef LOUD\nabort();\n#endif\n} }'],
    ['assert, where NDEBUG is undone', '#undef NDEBUG\n#define CHECK(x) assert((x) == cudaSuccess)'],
  ])('%s', (_, definition) => {
    const ownCalls = definition.match(/cuda\w+\(\)/g) ?? [];
    expect(expectMarked(`${definition}\n${USES}`).counts.calls).toBe(2 + ownCalls.length);
  });
});

describe('a broken check is found once, where it is defined', () => {
  test.each([
    ['drops the status', `#define ${B}CHECK(x) do { x; } while (0)`, /drops/],
    ['is only its argument', `#define ${B}CHECK(x) (x)`, /drops/],
    ['casts it to void', `#define ${B}CHECK(x) (void)(x)`, /drops/],
    [
      'tests something else',
      `#define ${B}CHECK(x) { x; cudaError_t e = cudaDeviceSynchronize(); if (e) abort(); }`,
      /drops/,
    ],
    ['overwrites it', `#define ${B}CHECK(x) { auto e = x; e = cudaGetLastError(); if (e) abort(); }`, /drops/],
    ['is a function that ignores it', `void ${B}CHECK(cudaError_t) {}`, /drops/],
    ['only clears the last error', `#define ${B}CHECK(x) { x; cudaGetLastError(); }`, /drops/],
    ['tests the last error too early', `#define ${B}CHECK(x) { report(cudaGetLastError()); x; }`, /drops/],
    [
      'has an empty branch',
      `#define ${B}CHECK(x) do { cudaError_t e = (x); if (e != cudaSuccess) { } } while (0)`,
      /drops/,
    ],
    ['has a stray semicolon', `void ${B}CHECK(cudaError_t e) { if (e != cudaSuccess); }`, /drops/],
    ['is empty', `#define ${B}CHECK(x)`, /never evaluates/],
    ['evaluates twice', `#define ${B}CHECK(x) if ((x) != cudaSuccess) puts(cudaGetErrorString(x))`, /twice/],
    [
      'passes it to one that does',
      `#define ${B}INNER(x, l) if (x) fail(x, l)\n#define CHECK(x) INNER(x, __LINE__)`,
      /INNER evaluates/,
    ],
    ['is assert', `#define ${B}CHECK(x) assert((x) == cudaSuccess)`, /assert/],
    ['stores and asserts', `#define ${B}CHECK(x) { cudaError_t e = x; assert(e == cudaSuccess); (void)e; }`, /assert/],
    [
      'has only assert in its branch',
      `void ${B}CHECK(cudaError_t e) { if (e != cudaSuccess) { assert(false); } }`,
      /assert/,
    ],
    [
      'has another definition for NDEBUG',
      `#ifdef NDEBUG\n#define ${B}CHECK(x) x\n#else\n#define CHECK(x) report(x)\n#endif`,
      /debug builds/,
    ],
    [
      'tests under DEBUG and returns it',
      `cudaError_t ${B}CHECK(cudaError_t e) {\n#if defined(DEBUG) || defined(_DEBUG)\nif (e) abort();\n#endif\nreturn e; }`,
      /debug builds/,
    ],
  ])('one that %s', (_, definition, message) => {
    expect(expectMarked(`${definition}\n${USES}`).findings[0].message).toMatch(message);
  });

  test.each(['cublasDestroy(h)', 'cudaGetLastError()'])('one that tests the last error, given %s', (call) => {
    const definition = `#define ${B}CHECK(x) { x; if (cudaGetLastError()) abort(); }`;
    const { findings } = expectMarked(`${definition}\n${inFunction(`CHECK(cudaFree(p)); CHECK(${call});`)}`);
    expect(findings[0].message).toMatch(/only the last error/);
  });

  test("a launch's check that vanishes", () => {
    expectMarked(`#ifndef NDEBUG\n#define AFTER() report(cudaGetLastError())\n#else\n#define ${B}AFTER()\n#endif
      ${inFunction('k<<<1, 1>>>(); AFTER();')}`);
  });

  test('in a header that was not asked for', () => {
    const files = {
      'cuguard.json': '{}',
      'include/check.h': `#define ${B}CHECK(x) x;`,
      'src/a.cu': `#include "check.h"\n${USES}`,
    };
    expectMarked(files, { paths: ['src/a.cu'] });
  });

  test('with no use, if it is plainly for a call', () => {
    expectMarked(`#define ${B}CHECK(call) if (call != cudaSuccess) fail(call)\n#define SQUARE(x) ((x) * (x))`);
  });
});

test('evaluating a variable twice is harmless', () => {
  expectMarked(`#define CHECK(x) if (x != cudaSuccess) fail(x)\n${inFunction('auto e = cudaFree(p); CHECK(e);')}`);
});

test('an assertion is wrong where it is used, and a wrapper that is no check leaves the call unchecked', () => {
  expectMarked(`#define MY_ASSERT(c) assert(c)\n#define TIMED(x) { start(); x; stop(); }\n#define IGNORE(x) (void)(x)
    ${inFunction(`${B}assert(cudaFree(p) == cudaSuccess); auto e = cudaFree(p); ${B}assert(!e);
      ${B}MY_ASSERT(!cudaFree(p)); TIMED(«unchecked-call»cudaFree(p)); IGNORE(cudaFree(p));`)}`);
});
