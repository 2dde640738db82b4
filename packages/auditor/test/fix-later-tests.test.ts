// The failures that a program deals with at another call, each beside code that does not.
import { describe, expect, test } from 'vitest';
import { FREE, LAUNCH, MUST, declinedFor, expectAllFixed, ours } from './fix-support.ts';
import { expectFixed, inFunction } from './support.ts';

describe('a later test that the program survives', () => {
  const SURVIVES = 'if (cudaGetLastError() != cudaSuccess) puts("using 0");';

  test.each([
    ['after other statements', inFunction(`cudaSetDevice(n); puts("tried"); ${SURVIVES}`)],
    [
      'after a check of another call',
      MUST + inFunction(`cudaSetDevice(n); puts("tried"); MUST(cudaFree(p)); ${SURVIVES}`),
    ],
    [
      'of a stored status',
      inFunction('cudaSetDevice(n); puts("tried"); auto e = cudaPeekAtLastError(); if (e) return;'),
    ],
    ['on some paths', inFunction(`k<<<1, 1>>>(p); if (n) { ${SURVIVES} }`)],
    ["on a loop's next pass", inFunction(`for (;n--;) { ${SURVIVES} puts("next"); cudaSetDevice(n); }`)],
    [
      'that lets one status pass',
      inFunction(
        'cudaSetDevice(n); puts(""); auto e = cudaGetLastError(); if (e && e != cudaErrorInvalidDevice) exit(1);',
      ),
    ],
    ['that expects it', inFunction('cudaSetDevice(n); puts(""); ASSERT_NE(cudaGetLastError(), cudaSuccess);')],
    [
      'that is told not to abort',
      `void must(cudaError_t e, bool die) { if (e && die) abort(); }\n${inFunction('cudaSetDevice(n); puts(""); must(cudaGetLastError(), false);')}`,
    ],
    [
      'whose exception is caught',
      inFunction('cudaSetDevice(n); puts(""); try { C10_CUDA_CHECK(cudaGetLastError()); } catch (...) { }'),
    ],
    [
      "whose exception is caught around the helper's call",
      `void job() { if (cudaMalloc(&p, 4)) throw failure(); }\n${inFunction('cudaSetDevice(n); try { job(); } catch (...) { }')}`,
    ],
    ['that Thrust makes', inFunction('cudaSetDevice(n); try { thrust::device_vector<int> v(n); } catch (...) { }')],
    [
      'that Thrust makes in a helper',
      `void job() { thrust::device_vector<int> v(1); }\n${inFunction('cudaSetDevice(n); try { job(); } catch (...) { }')}`,
    ],
    ['that skips a test', 'int main() { cudaSetDevice(0); if (cudaMalloc(&p, 4)) return 77; }'],
    ['that only clears', inFunction('cudaSetDevice(n); puts("tried"); cudaGetLastError();')],
    ['that is returned', 'cudaError_t a() { cudaSetDevice(1); puts("tried"); return cudaGetLastError(); }'],
    [
      'in a helper',
      `bool ok() { return !cudaGetLastError(); }\nvoid note() { log(ok()); }\n${inFunction('cudaSetDevice(n); puts(""); note();')}`,
    ],
    [
      "in a caller's caller",
      { 'a.cu': 'void a() { cudaSetDevice(1); }\nvoid b() { a(); }', 'c.cu': `void c() { b(); ${SURVIVES} }` },
    ],
    ['after a constructor', `struct A { A() { cudaSetDevice(1); } };\n${inFunction(`A a; ${SURVIVES}`)}`],
    [
      'in a macro that returns',
      `#define TRY(x) if (x) return\n${inFunction('cudaSetDevice(n); puts(""); TRY(cudaGetLastError());')}`,
    ],
    ['of a wait', inFunction('k<<<1, 1>>>(p); if (cudaDeviceSynchronize() != cudaSuccess) on_cpu();')],
    ['of whether there is a GPU', 'int main() { int n; cudaFree(0); if (cudaGetDeviceCount(&n)) on_cpu(); }'],
    [
      'of whether there is a GPU, after a warm-up',
      'int main() { int n; k<<<1, 1>>>(); if (cudaGetDeviceCount(&n)) on_cpu(); }',
    ],
    ["of the driver's version", 'int main() { int n; cudaSetDevice(0); (void)cudaDriverGetVersion(&n); use(n); }'],
    [
      'that ends the program as a success',
      'int main() { cudaSetDevice(0); if (cudaMalloc(&p, 4)) { puts("skipped"); exit(0); } }',
    ],
  ])('%s', (_, fixture) => {
    expect(declinedFor(/reads the last error and goes on|tests a later call and goes on/, fixture)).toBe(1);
  });

  test.each([
    ['comes before it', inFunction(`${SURVIVES} ${LAUNCH}`)],
    ['is in another branch', inFunction(`if (n) { ${FREE} } else { ${SURVIVES} }`)],
    [
      'follows a check that ends the program',
      MUST + inFunction(`${FREE} puts(""); MUST(cudaGetLastError()); ${SURVIVES}`),
    ],
    ['throws', inFunction(`${LAUNCH} auto e = cudaDeviceSynchronize(); if (e != cudaSuccess) { log(e); throw e; }`)],
    [
      'aborts, below a try block',
      `${MUST}void job() { if (n) throw n; MUST(cudaDeviceSynchronize()); }\n${inFunction(`${LAUNCH} try { job(); } catch (...) { }`)}`,
    ],
    ['makes main fail', `int main() { ${LAUNCH} if (cudaDeviceSynchronize() != cudaSuccess) return 1; }`],
    [
      "is for another call's failure",
      inFunction(`${LAUNCH} if (cudaHostRegister(p, n, 0) == cudaErrorInvalidValue) log(cudaGetLastError());`),
    ],
    [
      'clears an expected status',
      inFunction(
        `${FREE} auto e = cudaDeviceEnablePeerAccess(1, 0); if (e != cudaErrorPeerAccessAlreadyEnabled) use(e); else cudaGetLastError();`,
      ),
    ],
    ['Thrust makes, and nothing catches', inFunction(`${FREE} thrust::device_vector<int> v(n);`)],
    ['is a start of the driver that nothing tests', inFunction(`${FREE} (void)cuInit(0);`)],
    ['polls', inFunction(`${LAUNCH} while (cudaStreamQuery(s) == cudaErrorNotReady) n++;`)],
    [
      'is returned to a check',
      `${MUST}cudaError_t wait() { return cudaDeviceSynchronize(); }\nvoid a() { ${LAUNCH} MUST(wait()); }`,
    ],
  ])('is not one that %s', (_, text) => {
    expectAllFixed(text);
  });

  test("may be a handler for the exceptions of the program's own checks", () => {
    const caught = (type, site) => `void a() { ${site} }\nvoid b() { try { a(); } catch (${type}) { slowly(); } }`;
    expect(declinedFor(/catches only other exceptions/, caught('const gpu_error&', 'k<<<1, 1>>>(p);'))).toBe(1);
    const throws = 'k<<<1, 1>>>(p); if (cudaFree(p)) throw std::logic_error("");';
    expect(declinedFor(/catches only other exceptions/, caught('const std::logic_error&', throws))).toBe(1);
    for (const type of ['...', 'std::exception& e', 'std::bad_cast&']) expectAllFixed(caught(type, LAUNCH));
  });
});

describe('a handled failure that stays in the last error', () => {
  const options = { macro: ['MUST'] };
  const HANDLES = 'if (cudaMalloc(&p, n) != cudaSuccess) puts("using less");';
  const [GO, FOLLOWED] = ['k<<<1, 1>>>(p);', 'k<<<1, 1>>>(p);⟦ MUST(cudaGetLastError());⟧'];
  const program = (first, launch) => ({
    'must.h': MUST,
    'a.cu': `#include "must.h"\nvoid reserve() { ${first} }`,
    'b.cu': `#include "must.h"\nvoid go() { ${launch} }`,
  });

  test.each([HANDLES, '(void)cudaSetDevice(n);', 'cudaSetDevice(n); // cuguard-ignore\n'])(
    "keeps the repository's own check from a launch: %s",
    (first) => {
      expect(declinedFor(/a.cu:2 stays in the last error/, program(first, GO), options)).toBe(1);
    },
  );

  test('counts if it is that of a call that is declined', () => {
    const text = `${MUST}struct A { ~A() { cudaFree(p); } };\nint main() { A(); ${GO} }`;
    expect(expectFixed(text, options).findings[1].declined).toMatch('a.cu:2 stays in the last error');
  });

  test.each([
    'if (cudaMalloc(&p, n) != cudaSuccess) { cudaGetLastError(); puts("using less"); }',
    'if (cudaMalloc(&p, n) != cudaSuccess) AT_ERROR("no memory");',
    'MUST(cudaMalloc(&p, n));',
    '⟦MUST(⟧cudaSetDevice(n)⟦)⟧;',
  ])('is not left by %s', (first) => {
    expectFixed(program(first, FOLLOWED), options);
  });

  test('does not reach another program', () => {
    expectFixed({ 'a.cu': `int main() { ${HANDLES} }`, 'b.cu': `${MUST}int main() { ${FOLLOWED} }` }, options);
  });

  test('keeps a check from CUB, which returns it, but not ours from a launch', () => {
    const text = ours('cuguard.cuh') + inFunction(`${HANDLES} ${LAUNCH} cub::DeviceReduce::Sum(p, n, a, b, n);`);
    expect(declinedFor(/stays in the last error/, text)).toBe(1);
  });
});
