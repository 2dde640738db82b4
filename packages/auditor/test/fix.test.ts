import { describe, expect, test } from 'vitest';
import { expectFixed, inFunction } from './support.ts';

const ours = (header) => `⟦#include <cuguard/${header}>\n⟧`;
const FREE = '⟦CUGUARD_CHECK(⟧cudaFree(p)⟦)⟧;';
const LAUNCH = '⟦CUGUARD_LAUNCH(⟧k<<<1, 1>>>(p)⟦)⟧;';

describe('sites are wrapped', () => {
  test.each([
    ['in unbraced bodies with an else', `if (n) ${FREE} else ${LAUNCH}`],
    ['after a case label', `switch (n) { case 1: ${FREE} default: ${LAUNCH} }`],
    ['over many lines', '⟦CUGUARD_LAUNCH(⟧k<A, B> << <1, // one\n 1>> >(\n NULL)⟦)⟧ /* done */ ;'],
    ['with their parentheses', `⟦CUGUARD_CHECK(⟧( cudaFree(p) )⟦)⟧; ${LAUNCH}`],
    ['in a lambda', `each([&] { ${LAUNCH} });`],
    [
      'with a plain stream named',
      '⟦CUGUARD_LAUNCH_ON(s, ⟧k<<<1, 1, 0, s>>>(p)⟦)⟧; cudaStream_t all[2]; ⟦CUGUARD_LAUNCH_ON(all[n % 2], ⟧k<<<1, 1, 0, all[n % 2]>>>(p)⟦)⟧;',
    ],
    [
      'without a stream that has effects or an unknown type',
      ['next()', 's++', 'other'].map((s) => `⟦CUGUARD_LAUNCH(⟧k<<<1, 1, 0, ${s}>>>(p)⟦)⟧;`).join(''),
    ],
  ])('%s', (_, statements) => {
    expectFixed(ours('cuguard.cuh') + inFunction(statements));
  });

  test('under the prefix of cuguard.json', () => {
    expectFixed({
      'cuguard.json': '{ "prefix": "acme" }',
      'a.cpp': `⟦#include <acme/check.hpp>\n⟧${inFunction('⟦ACME_CHECK(⟧cudaFree(p)⟦)⟧;')}`,
    });
  });

  test('unless they are suppressed, or their rule is off', () => {
    expectFixed(ours('check.hpp') + inFunction(`${FREE}\ncudaFree(p); // cuguard-ignore\nk<<<1, 1>>>(p);`), {
      disable: ['unchecked-launch'],
    });
  });
});

describe('the include', () => {
  const USE = inFunction(FREE);
  const BLAS = '⟦CUGUARD_CHECK(⟧cublasDestroy(h)⟦)⟧;';

  test.each([
    [
      'follows those at the top',
      'a.cpp',
      `// Licence\n#define _GNU_SOURCE\n#include "pch.h"\n#include <cuda_runtime.h> // GPU\n${ours('check.hpp')}\n${USE}#include "late.h"\n`,
    ],
    [
      'follows the first comment and a guard',
      'a.hpp',
      `/* Licence\n */\n#ifndef A_HPP\n#define A_HPP\n${ours('check.hpp')}${USE}#endif\n`,
    ],
    ['is for C in a C file', 'a.c', `${ours('check.h')}${ours('api/cublas.h')}${inFunction(BLAS)}`],
    ['stays outside extern "C"', 'a.cu', `#include <a.h>\n${ours('check.hpp')}extern "C" {\n#include <b.h>\n${USE}}\n`],
    [
      'precedes a macro that would spoil it',
      'a.cu',
      `#include <a.h>\n${ours('check.hpp')}#define code 3\n#include <b.h>\n${USE}`,
    ],
    [
      'joins the conditional include of CUDA',
      'a.cpp',
      `#ifdef GPU\n#include <cuda_runtime.h>\n${ours('check.hpp')}#endif\n${inFunction(`#ifdef GPU\n${FREE}\n#endif`)}`,
    ],
    [
      'takes the conditions of the call',
      'a.c',
      `#include "config.h"\n⟦#if GPU>1\n#include <cuguard/check.h>\n#endif\n⟧${inFunction(`#if GPU > 1\n${FREE}\n#endif`)}`,
    ],
    ['is not repeated', 'a.cu', `#include "cuguard/cuguard.cuh"\n${inFunction(FREE + LAUNCH)}`],
  ])('%s', (_, name, text) => {
    expectFixed({ [name]: text });
  });
});

describe('a doubtful site is declined, with the reason', () => {
  test.each([
    ['before a deliberate clear', inFunction('cudaFree(p);\ncudaGetLastError();'), /meant to fail/],
    ['a launch before a deliberate clear', inFunction('k<<<1, 1>>>(p);\n(void)cudaGetLastError();'), /meant to fail/],
    ['in a destructor', 'Owner::~Owner() { cudaFree(p); }', /destructor/],
    ['in a noexcept function', 'void f() noexcept { each([] { k<<<1, 1>>>(); }); }', /noexcept/],
    [
      'called by a destructor',
      'struct A { void release() { cudaFree(p); } ~A() { release(); } };',
      /~A must not throw, and calls release/,
    ],
    ['in an exit handler', 'void end() { cudaFree(p); }\nint main() { atexit(end); }', /at exit/],
    ['in a catch block', inFunction('try { work(); } catch (...) { cudaFree(p); throw; }'), /catch/],
    ['in a kernel', '__global__ void parent() { child<<<1, 1>>>(); }', /device code/],
    [
      'in device code behind a macro',
      '#define BOTH __host__ __device__\nBOTH void f() { cudaFree(0); }',
      /device code/,
    ],
    ['in a device lambda', inFunction('each([=] __device__(int i) { cudaFree(p); });'), /device code/],
    ['with its semicolon in a macro', `#define END ;\n${inFunction('k<<<1, 1>>>(p) END')}`, /semicolon/],
    ['with an #ifdef among its arguments', inFunction('k<<<1, 1>>>(p\n#ifdef MORE\n, n\n#endif\n);'), /directive/],
    [
      "beside a copy of CUDA's types",
      {
        'a.cpp': '#include "copy.h"\n#include "b.h"',
        'copy.h': 'typedef enum { A } CUresult;',
        'b.h': inFunction('cuMemFree(p);'),
      },
      /types itself/,
    ],
    ['inside a #define', '#define GO(p) k<<<1, 1>>>(p);', /#define/],
    ['whose status is stored', inFunction('auto e = cudaFree(p);'), /stored/],
    ['in a larger expression', inFunction('n ? cudaFree(p) : 0;'), /larger expression/],
    ['whose failure is an answer', inFunction('cudaStreamQuery(s);'), /not ready/],
    ['whose result is tested instead', inFunction('cudaMalloc((void**)&p, 4); if (!p) return;'), /tests p/],
    ['in a file with a part that cannot be read', `${inFunction('cudaFree(p);')}void f() { (; }`, /could not be read/],
    [
      'of a library without a header',
      { 'cuguard.json': '{ "libraries": [] }', 'a.cu': inFunction('cufftDestroy(h);') },
      /lacks cufft/,
    ],
    [
      'in a file that is included inside a function',
      { 'a.cu': 'namespace a {\n#include "b.inl"\n}', 'b.inl': inFunction('cudaFree(p);') },
      /inside braces/,
    ],
    [
      "after an includer's macro",
      { 'a.cu': '#define code 3\n#include "b.cuh"', 'b.cuh': inFunction('cudaFree(p);') },
      /the macro code/,
    ],
  ])('%s', (_, fixture, reason) => {
    expect(expectFixed(fixture).findings).toMatchObject([{ declined: expect.stringMatching(reason) }]);
  });
});

describe("with the repository's own macro", () => {
  const DEFINITION = '#define MUST(x) { cudaError_t e = (x); if (e) abort(); }\n';
  const options = { macro: ['MUST'] };

  test('a call is wrapped and a launch is followed, with braces where there were none', () => {
    const statements = [
      '  ⟦MUST(⟧cudaFree(p)⟦)⟧;',
      '  if (n) ⟦{ MUST(⟧cudaFree(p)⟦)⟧;⟦ }⟧ else ⟦{ ⟧k<<<1, 1>>>(p);⟦ MUST(cudaGetLastError()); }⟧',
      '  k<<<1, 1>>>(p); // work⟦\n  MUST(cudaGetLastError());⟧',
      '  k<<<1, 1>>>(p);⟦ MUST(cudaGetLastError());⟧ n++;',
    ];
    expectFixed(DEFINITION + inFunction(statements.join('\n')), options);
  });

  test('its header is included, and each library has its own', () => {
    const statements = '⟦MUST(⟧cudaFree(p)⟦)⟧; ⟦blas(⟧cublasDestroy(h)⟦)⟧; cufftDestroy(h);';
    const files = {
      'my util/must.h': `${DEFINITION}inline void blas(cublasStatus_t e, int line = 0) { if (e) abort(); }`,
      'src/a.cu': `⟦#include "../my util/must.h"\n⟧${inFunction(statements)}`,
    };
    expect(expectFixed(files, { macro: ['MUST', 'cublas=blas'] }).findings[2].declined).toMatch('--macro cufft=NAME');
  });

  test.each([
    ['#define MUST(x) if (x) fail(x)\n', /twice/],
    ['#define MUST(x) if (x) return -1\n', /leaves the function/],
    ['#define MUST(x, text) report(x, text)\n', /one argument/],
    ['#define MUST(x) { int p = x; report(p); }\n', /hide the p/],
  ])('%j is not used', (definition, reason) => {
    expect(expectFixed(definition + inFunction('cudaFree(p);'), options).findings.at(-1).declined).toMatch(reason);
  });

  test.each([
    ['ABSENT', /neither defines nor uses/],
    ['blas=MUST', /names the library blas/],
    ['MUST); system("x"', /is neither/],
  ])('--macro %s is refused', (choice, message) => {
    expect(() => expectFixed(DEFINITION, { macro: [choice] })).toThrow(message);
  });
});
