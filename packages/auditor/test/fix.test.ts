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

/** Asserts that each finding is declined for this reason, and gives their number. */
function declinedFor(reason, fixture, options) {
  const { findings } = expectFixed(fixture, options);
  for (const { declined } of findings) expect(declined).toMatch(reason);
  return findings.length;
}

describe("a smart pointer's deleter", () => {
  const RELEASE = 'void release(float* p) { cudaFree(p); }\n';

  test.each([
    ['a functor that only releases', 'struct A { void operator()(void* p) const { if (p) cudaFree((char*)p); } };'],
    ['one defined outside its class', 'template <class T> void A<T>::operator()(T* p) { cudaFree(p); }'],
    [
      'one that a pointer names',
      {
        'a.hpp': 'namespace n { struct A final : B<int> { void operator()(T* p) { log(p); cudaFree(p->q); } }; }',
        'a.cpp': '#include "a.hpp"\nusing Owner = std::unique_ptr<T, n::A>;',
      },
    ],
    ['a lambda', inFunction('std::shared_ptr<float> a(p, [=](float* q) { cudaStreamSynchronize(s); });')],
    ['a lambda given to reset', inFunction('a.reset(p, [](float* q) { log(q); cudaFree(q); });')],
    ['a lambda given to a member', 'A::A(float* p) : owner(p, [](float* q) { cudaFree(q); }) {}'],
    [
      'a lambda with a name',
      inFunction('auto end = [](float* q) { cudaFree(q); }; std::unique_ptr<float, decltype(end)> a(p, end);'),
    ],
    ['a function', RELEASE + inFunction('auto a = std::unique_ptr<float, void (*)(float*)>{p, &release};')],
    ['what a lambda calls', RELEASE + inFunction('return std::shared_ptr<float>(p, [](float* q) { release(q); });')],
    ['what a functor calls', `${RELEASE}struct A { void operator()(float* p) { release(p); } };`],
  ])('is left alone: %s', (_, fixture) => {
    expect(declinedFor(/deleter/, fixture)).toBe(1);
  });

  test.each([
    ['a functor that does more', `struct A { void operator()(float* p) { use(p); ${FREE} } };`],
    ['a lambda of an algorithm', inFunction(`std::for_each(a, b, [](float* p) { ${FREE} });`)],
    ['the code beside one', inFunction(`std::shared_ptr<float> a(make(), [](float* q) { free(q); }); ${FREE}`)],
    ['a thread', inFunction(`std::thread worker([&] { ${FREE} });\n#pragma omp parallel\n{ ${FREE} }`)],
  ])('is not %s', (_, text) => {
    expectFixed(ours('check.hpp') + text);
  });
});

describe("the program's own handling of a failure", () => {
  const TRY = 'cudaError_t e = cudaMalloc(&p, 4);';

  test.each([
    ['cudaMalloc(&a, 4); cudaMalloc(&b, 4); if (!a || !b) fallback();', /tests [ab],/, 2],
    ['cudaMalloc(&a, 4); cudaMalloc(&b, 4); if (!a) return; n++; if (b == NULL) return;', /tests [ab],/, 2],
    ['cudaMalloc(&a[0].p, 4); cudaMalloc(&a[1].p, 4); return a[0].p && a[1].p;', /tests p,/, 2],
    ['if (cudaMalloc(&p, 4) != cudaSuccess) goto Error; work(); Error: cudaFree(p); cudaSetDevice(0);', /Error:/, 2],
    [`${TRY} if (e != cudaSuccess) { log(); goto out; } return; out: if (n) cudaSetDevice(0);`, /cleanup after out/, 1],
    ['if (!load()) goto done; work(); done: for (;n--;) cudaFree(p);', /cleanup after done/, 1],
    ['OR_LEAVE(cudaMalloc(&p, 4)); leave: cudaFree(p);', /cleanup after leave/, 1],
    [`${TRY} if (e != cudaSuccess) { cudaFree(q); return; }`, /branch for a failure/, 1],
    [`${TRY} if (cudaSuccess == e) work(); else cudaFree(q);`, /branch for a failure/, 1],
  ])('is kept in %s', (statements, reason, count) => {
    expect(declinedFor(reason, inFunction(statements))).toBe(count);
  });

  test.each([
    '⟦CUGUARD_CHECK(⟧cudaMalloc(&a, 4)⟦)⟧; cudaMalloc(&b, 4); if (!b) return; use(a); if (a) n++;',
    '⟦CUGUARD_CHECK(⟧cudaMalloc(&a[n], 4)⟦)⟧; work(); if (n > 1) return; if (fill(a) != 0) return;',
    `${FREE} if (cudaMalloc(&p, 4)) goto Error; ${FREE} Error: return;`,
    `again: ${FREE} if (cudaMalloc(&p, 4) != cudaSuccess) goto again;`,
    'if (n == 0) goto next; work(); next: ⟦CUGUARD_CHECK(⟧cudaMemset(p, 0, 4)⟦)⟧;',
    `${TRY} if (e != cudaSuccess) return; else ${FREE}`,
  ])('is no reason to decline in %s', (statements) => {
    expectFixed(ours('check.hpp') + inFunction(statements));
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
