// Statuses that come from CUB, or from the repository's own functions.
import { describe, expect, test } from 'vitest';
import { expectFixed, expectMarked, inFunction } from './support.ts';

const U = '«unchecked-call»';

describe('CUB', () => {
  test('a device-wide call must be checked, however it is spelled', () => {
    const { findings } = expectMarked(`#define SUM(...) cub::DeviceReduce::Sum(__VA_ARGS__)
      ${inFunction(`${U}cub::DeviceReduce::Sum(nullptr, bytes, p, p, n);
        ${U}::cub::DeviceRadixSort::SortPairs<int, float>(p, bytes); ${U}DeviceScan::InclusiveSum(p, bytes);
        ${U}SUM(p, bytes); report(cudaGetLastError());
        report(cub::DeviceSelect::If(p, bytes)); auto e = SUM(p, bytes); report(e);`)}`);
    expect(findings[0].message).toBe('the status of DeviceReduce::Sum is discarded');
  });

  test("its block-wide calls, and a namesake of the repository's own, return none", () => {
    const { counts } = expectMarked(`struct DeviceScan { static void Run() {} };
      ${inFunction('cub::BlockReduce<int, 32>(shared).Sum(n); DeviceScan::Run();')}`);
    expect(counts.calls).toBe(0);
  });

  test('a macro that is given the function must check each call of it', () => {
    expectMarked(`#define «broken-check»TWICE(f, ...) { report(f(nullptr, __VA_ARGS__)); f(p, __VA_ARGS__); }
      #define SOUND(f, ...) { report(f(nullptr, __VA_ARGS__)); report(f(p, __VA_ARGS__)); }
      ${inFunction('TWICE(cub::DeviceScan::InclusiveSum, p, n); SOUND(cub::DeviceScan::InclusiveSum, p, n);')}`);
  });

  test('--fix wraps the whole name', () => {
    expectFixed(
      `⟦#include <cuguard/check.hpp>\n⟧${inFunction('⟦CUGUARD_CHECK(⟧cub::DeviceReduce::Sum<int*, int*>(p, n)⟦)⟧;')}`,
    );
  });
});

describe("the repository's own function", () => {
  const COPY = 'return cudaMemcpy(p, p, 4, kind);';

  test.each([
    ['plain', `cudaError_t upload(void* p) { ${COPY} }`, 'upload(p)'],
    ['of a library', 'static inline cublasStatus_t scale() { return CUBLAS_STATUS_NOT_SUPPORTED; }', 'scale()'],
    ['a template', `template <class T, int N> cudaError_t upload(T* p) { ${COPY} }`, 'upload<float, 2>(p)'],
    [
      'a template in a template',
      `template <class T> struct A { template <int N> cudaError_t upload(); };\ntemplate <class T> template <int N> cudaError_t A<T>::upload() { ${COPY} }`,
      'get(n).upload<2>()',
    ],
    ['in a namespace', `namespace a { cudaError_t upload(void* p) { ${COPY} } }`, 'a::upload(p)'],
    ['a method', `struct A { cudaError_t send(); }; cudaError_t A::send() { ${COPY} } A* all[2];`, 'all[n]->send()'],
    ['a method of a result', `struct A { cudaError_t upload() { ${COPY} } };`, 'get(n).upload()'],
    ['with a trailing type', `auto upload(void* p) -> cudaError_t { ${COPY} }`, 'upload(p)'],
    ['with a deduced type', `auto upload(void* p) { ${COPY} }`, 'upload(p)'],
    ['a lambda', `auto upload = [](void* p) { ${COPY} };`, 'upload(p)'],
    ['with another name for the type', `typedef cudaError_t Status; Status upload(void* p) { ${COPY} }`, 'upload(p)'],
    [
      'behind a macro',
      `cudaError_t upload(void* p, int) { ${COPY} }\n#define UPLOAD(p) upload(p, __LINE__)`,
      'UPLOAD(p)',
    ],
    [
      'that returns from a macro',
      '#define PASS(x) { auto e = x; if (e) return e; }\ncudaError_t end() { PASS(cudaFree(0)); return cudaSuccess; }',
      'end()',
    ],
  ])('%s', (_, definition, call) => {
    expectMarked({
      'a.h': definition,
      'b.cpp': `#include "a.h"\n${inFunction(`${U}${call}; report(${call}); (void)${call};`)}`,
    });
  });

  test.each([
    ['one that only returns success', 'cudaError_t end() { report(cudaFree(0)); return cudaSuccess; }', 'end();'],
    [
      'a check that returns its argument',
      'cudaError_t check(cudaError_t e) { if (e) abort(); return e; }',
      'check(cudaFree(p));',
    ],
    ['one that exits on a failure', 'cudaError_t end() { auto e = cudaFree(0); if (e) exit(1); return e; }', 'end();'],
    ['one that checks what it returns', 'cudaError_t end() { auto e = cudaFree(0); CHECK(e); return e; }', 'end();'],
    ['a pointer to a status', 'cudaError_t* slot() { return &last; }', 'slot();'],
    ['an overload that returns nothing', `cudaError_t put(void* p, int) { ${COPY} } void put(void*) {}`, 'put(p);'],
    [
      "another class's method",
      `struct A { cudaError_t clear() { ${COPY} } };`,
      'std::vector<A> v; v.clear(); get().clear();',
    ],
    [
      'a failure that the last error is tested for',
      `cudaError_t put(void* p) { ${COPY} }`,
      'put(p); report(cudaGetLastError());',
    ],
  ])('but not %s', (_, definition, statements) => {
    expectMarked(`${definition}\n${inFunction(statements)}`);
  });

  test('--fix declines it', () => {
    const { findings } = expectFixed(`cudaError_t upload(void* p) { ${COPY} }\n${inFunction('upload(p);')}`);
    expect(findings).toMatchObject([{ declined: expect.stringContaining("upload is the repository's own") }]);
  });
});

describe('a function that turns a failure into a result of its own', () => {
  const CODE = 'int send(void* p) { auto e = cudaFree(p); if (e != cudaSuccess) return -1; return 0; }';

  test.each([
    ['a bool', 'bool send(void* p) { return cudaFree(p) == cudaSuccess; }', 'send(p)'],
    ['an int', CODE, 'send(p)'],
    ['an enum', 'Code send(void* p) { if (cudaFree(p)) return Code::failed; return Code::ok; }', 'send(p)'],
    ["a launch's result", 'int send(void* p) { k<<<1, 1>>>(p); return cudaGetLastError() != cudaSuccess; }', 'send(p)'],
    ['one that is passed on', `${CODE}\nint relay(void* p) { return send(p); }`, 'relay(p)'],
  ])('must have that result used: %s', (_, definitions, call) => {
    expectMarked(`${definitions}\n${inFunction(`${U}${call}; if (${call}) abort(); (void)${call};`)}`);
  });

  test.each([
    [
      'logs the failure',
      'int send(void* p) { if (cudaFree(p) != cudaSuccess) { puts("failed"); return -1; } return 0; }',
    ],
    ['checks it', 'int send(void* p) { CUGUARD_CHECK(cudaFree(p)); return count; }'],
    ['calls itself', 'int send(void* p) { (void)cudaFree(p); return send(p); }'],
  ])('is not one that %s', (_, definition) => {
    expectMarked(`${definition}\n${inFunction('send(p);')}`);
  });
});
