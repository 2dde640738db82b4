import { describe, expect, test } from 'vitest';
import { FREE, LAUNCH, declinedFor, ours } from './fix-support.ts';
import { expectFixed, inFunction } from './support.ts';

describe('sites are wrapped', () => {
  test.each([
    ['in unbraced bodies with an else', `if (n) ${FREE} else ${LAUNCH}`],
    ['after a case label', `switch (n) { case 1: ${FREE} default: ${LAUNCH} }`],
    ['over many lines', '⟦CUGUARD_CHECK_LAUNCH(⟧k<A, B> << <1, // one\n 1>> >(\n NULL)⟦)⟧ /* done */ ;'],
    ['with their parentheses', `⟦CUGUARD_CHECK(⟧( cudaFree(p) )⟦)⟧; ${LAUNCH}`],
    [
      'in a lambda with template parameters',
      `auto go = [&]<int N, int M>() { ${LAUNCH} }; go.template operator()<1, 2>();`,
    ],
    ['of CUB', `⟦CUGUARD_CHECK(⟧cub::DeviceScan::ExclusiveSum<A, B>(p, n, a, b, n)⟦)⟧; ${LAUNCH}`],
    ['in a lambda', `each([&] { ${LAUNCH} });`],
    [
      'with a plain stream named',
      '⟦CUGUARD_CHECK_LAUNCH_ON(s, ⟧k<<<1, 1, 0, s>>>(p)⟦)⟧; cudaStream_t all[2]; ⟦CUGUARD_CHECK_LAUNCH_ON(all[n % 2], ⟧k<<<1, 1, 0, all[n % 2]>>>(p)⟦)⟧;',
    ],
    [
      'without a stream that has effects or an unknown type',
      ['next()', 's++', 'other'].map((s) => `⟦CUGUARD_CHECK_LAUNCH(⟧k<<<1, 1, 0, ${s}>>>(p)⟦)⟧;`).join(''),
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
    [
      'follows a macro that our headers set aside',
      'a.cu',
      `#define check(x) assert(x)\n#define min(a, b) (a)\n#include <b.h>\n${ours('check.hpp')}${USE}`,
    ],
    ['is not repeated', 'a.cu', `#include "cuguard/cuguard.cuh"\n${inFunction(FREE + LAUNCH)}`],
  ])('%s', (_, name, text) => {
    expectFixed({ [name]: text });
  });

  test('is kept from a macro for C alone only in a file that is compiled as C', () => {
    const files = { 'c.h': '#ifndef __cplusplus\n#define static_assert(c, m) _Static_assert(c, m)\n#endif\n' };
    const header = `#include "c.h"\n${ours('cuguard.cuh')}inline ${inFunction(LAUNCH)}`;
    expectFixed({ ...files, 'a.cu': '#include "c.h"\n#include "a.cuh"\n', 'a.cuh': header });
    expect(
      declinedFor(/the macro static_assert/, {
        ...files,
        'a.c': '#include "c.h"\n#include "a.h"\n',
        'a.h': inFunction('cudaFree(p);'),
      }),
    ).toBe(1);
  });

  const UNDER_GPU = inFunction(`#ifdef GPU\n${FREE}\n#endif`);

  test.each(['"cuda.h"', '<cuda.h>'])("does not take the repository's own %s for the toolkit's", (spelled) => {
    expectFixed({
      'cuda.h': '#ifdef GPU\n#include <cuda_runtime.h>\n#endif\n',
      'a.c': `#include ${spelled}\n⟦#ifdef GPU\n#include <cuguard/check.h>\n#endif\n⟧${UNDER_GPU}`,
    });
  });

  test("needs no condition beside the toolkit's own, however that is quoted", () => {
    expectFixed({ 'a.c': `#include "cuda.h"\n${ours('check.h')}${UNDER_GPU}` });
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
      /the call of release at a.cu:1 is in a destructor/,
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
    ['whose failure is an answer', inFunction('cudaStreamQuery(s);'), /cudaStreamQuery can fail in normal use/],
    [
      'whose result is tested instead',
      inFunction('cudaMalloc((void**)&p, 4); if (!p) return;'),
      /p may show a failure/,
    ],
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

  const TEST = '(cudaError_t e) { if (e) abort(); }';
  const freedBy = (name) => inFunction(`⟦${name}(⟧cudaFree(p)⟦)⟧;`);

  test.each([
    ['util::check', `namespace util { void check${TEST} }`, 'util::check'],
    ['runtime=::a::b::check', `namespace a { namespace b { void check${TEST} } }`, 'a::b::check'],
    ['check', `namespace a::b { namespace { void check${TEST} } }`, 'a::b::check'],
    ['b::check', `namespace a { void check${TEST} } namespace b { void check${TEST} }`, 'b::check'],
    ['Gpu::check', `struct Gpu { static void check${TEST} };`, 'Gpu::check'],
    ['util::check', `void util::check${TEST}`, 'util::check'],
    ['check', `extern "C" { void check${TEST} }`, 'check'],
    ['MUST', `namespace util {\n${DEFINITION}}`, 'MUST'],
  ])('--macro %s for %j is written %s', (choice, definition, written) => {
    const files = { 'check.hpp': definition, 'a.cu': `⟦#include "check.hpp"\n⟧${freedBy(written)}` };
    expectFixed(files, { macro: [choice] });
  });

  test('a function needs no qualifier in its own scope', () => {
    const text = `namespace a { struct B { void check${TEST} }; void B::run() { ⟦check(⟧cudaFree(p)⟦)⟧; } }`;
    expectFixed(text, { macro: ['check'] });
  });

  test.each([
    [`namespace a { void check${TEST} } namespace b { void check${TEST} }`, /--macro a::check/],
    [`struct Gpu { void check${TEST} };`, /needs an object/],
    [`void util::check${TEST}`, /called as util::check/],
  ])('%j is not called as check', (definition, reason) => {
    expect(declinedFor(reason, definition + inFunction('cudaFree(p);'), { macro: ['check'] })).toBe(1);
  });

  test.each([
    [`#include <cstdio>\n${DEFINITION}`, /check.h is C\+\+: it includes <cstdio>/],
    [`#include "more.h"\n${DEFINITION}`, /has a header that uses template/],
    ['#define MUST(x) if (x) std::abort()\n', /uses std/],
    [`#ifdef __cplusplus\n${DEFINITION}#endif\n`, /only for C\+\+/],
  ])('%j is not included in C', (header, reason) => {
    const headers = { 'check.h': header, 'more.h': 'template <class T> T f();' };
    const files = {
      ...headers,
      'a.c': `#include "b.h"\n${inFunction('cudaFree(p);')}`,
      'b.h': inFunction('cudaFree(p);'),
    };
    expect(declinedFor(reason, files, options)).toBe(2);
    expectFixed({ ...headers, 'a.cpp': `⟦#include "check.h"\n⟧${freedBy('MUST')}` }, options);
  });

  test('a header for both languages is included in C', () => {
    const header = `#include <stdio.h>\n#ifdef __cplusplus\n#include <cstdio>\nextern "C" int f();\n#endif\n${DEFINITION}`;
    expectFixed({ 'check.h': header, 'a.c': `⟦#include "check.h"\n⟧${freedBy('MUST')}` }, options);
  });

  test.each([
    '#define BLAS(x) do { const cublasStatus_t e = (x); if (e) abort(); } while (0)\n',
    '#define BLAS(x) { cublasStatus_t e; e = x; if (e) abort(); }\n',
    'void test(int line, cublasStatus_t e) { if (e) abort(); }\n#define BLAS(x) test(__LINE__, (x))\n',
    'void test(cublasStatus_t e) { if (e) abort(); }\n#define BLAS test\n',
  ])('%j serves only its own library', (definition) => {
    const text = definition + inFunction('cudaFree(p); ⟦BLAS(⟧cublasDestroy(h)⟦)⟧; ⟦BLAS(⟧cublasLtDestroy(h)⟦)⟧;');
    expect(() => expectFixed(text, { macro: ['BLAS'] })).toThrow(/takes a cublasStatus_t.* --macro cublas=BLAS$/);
    expectFixed(text, { macro: ['cublas=BLAS', 'cublaslt=BLAS'] });
  });

  test('one with overloads serves each library', () => {
    const definitions = `void test${TEST}\nvoid test(cublasStatus_t e) { if (e) abort(); }\n#define ANY(x) test(x)\n`;
    const statements = '⟦ANY(⟧cudaFree(p)⟦)⟧; ⟦ANY(⟧cublasDestroy(h)⟦)⟧;';
    expectFixed(definitions + inFunction(statements), { macro: ['ANY', 'cublas=ANY'] });
  });

  test('one that tests the last error serves only calls of the runtime', () => {
    const definition = '#define MUST(x) { x; if (cudaGetLastError()) abort(); }\n';
    const text = `${definition}${freedBy('MUST')}void b() { k<<<1, 1>>>(); cublasDestroy(h); }`;
    const { findings } = expectFixed(text, { macro: ['MUST', 'cublas=MUST'] });
    expect(findings.filter(({ declined }) => declined?.includes('only the last error'))).toHaveLength(2);
  });

  test.each([
    ['util::MUST', /neither defines nor uses/],
    ['cublas=MUST', /takes a cudaError_t, which cublas calls do not return. Use --macro MUST/],
    ['ABSENT', /neither defines nor uses/],
    ['blas=MUST', /names the library blas/],
    ['MUST); system("x"', /is neither/],
  ])('--macro %s is refused', (choice, message) => {
    expect(() => expectFixed(DEFINITION, { macro: [choice] })).toThrow(message);
  });
});
