import { describe, expect, test } from 'vitest';
import { auditOf, expectMarked, inFunction } from './support.ts';

const U = '«unchecked-launch»';
const K = 'k<<<1, 1>>>(p);';
const CHECK = 'report(cudaGetLastError());';

describe('a launch that is checked draws no finding', () => {
  test.each([
    ['by the last error', `${K} ${CHECK} ${K} if (cudaPeekAtLastError()) abort();`],
    [
      'through a variable, after a wait',
      `${K} report(cudaDeviceSynchronize()); auto e = cudaGetLastError(); report(e);`,
    ],
    ['once after both branches', `if (n) ${K} else { ${K} } ${CHECK}`],
    ['once after a switch', `switch (n) { case 1: ${K} break; default: ${K} } ${CHECK}`],
    ['once after a loop', `for (;;) { ${K} ${K} report(cudaDeviceSynchronize()); if (n) break; } ${CHECK}`],
    ['in both branches', `${K} if (n) ${CHECK} else ${CHECK}`],
    ['under the same condition', `if (n > 0) ${K} n++; if (n > 0) ${CHECK}`],
    ['in a later loop', `${K} for (int i = 0; i < n; i++) ${CHECK}`],
    ['after the way out of another failure', `${K} if (cudaStreamSynchronize(s)) return; ${CHECK}`],
    ['after the lambda that holds it', `DISPATCH(n, [&] { ${K} }); ${CHECK}`],
    ['by a lambda', `auto verify = [] { ${CHECK} }; ${K} verify();`],
    [
      "by another library's check",
      `${K} C10_CUDA_KERNEL_LAUNCH_CHECK(); ${K} getLastCudaError("k"); ${K} checkCUDAError("k");`,
    ],
    ['by our macros', 'CUGUARD_LAUNCH(k<<<1, 1>>>(p)); ACME_LAUNCH_ON(s, k<<<1, 1, 0, s>>>(p));'],
    ['by our scope', `cuguard::launch_scope scope(s); if (n) { ${K} }`],
  ])('%s', (_, statements) => {
    expect(expectMarked(inFunction(statements)).counts.launches).toBeGreaterThan(0);
  });

  test("by the repository's own macros and functions, in other files too", () => {
    expectMarked({
      'include/util/gpu.h': `void after_launch(void);\n#define AFTER after_launch()\n#define GO(x) do { x; ${CHECK} } while (0)\n#define IDLE()`,
      'src/gpu.c': `void after_launch(void) { ${CHECK} }`,
      'src/a.cu': `#include <util/gpu.h>\n${inFunction(`${K} after_launch(); ${K} AFTER; GO((k<<<1, 1>>>(p))); ${U}${K} IDLE();`)}`,
    });
  });

  test('by every caller', () => {
    expectMarked(`void inner() { ${K} }\nvoid middle() { inner(); }\nvoid outer() { middle(); ${CHECK} }
      void shared() { ${U}${K} }\nvoid careful() { shared(); ${CHECK} }\nvoid careless() { shared(); }`);
  });

  test('inside a #define, or after each use of it', () => {
    expectMarked(`#define ONE(k) k<<<1, 1>>>()\n#define TWO(k) { k<<<1, 1>>>(); ${CHECK} }
      #define THREE(k) \\\n  ${U}k##_kernel<<<1, 1>>>()\n#define SHAPE(g) <<<g, 32>>>
      void run() { ONE(a); ${CHECK} TWO(a); a SHAPE(1)(); ${CHECK} THREE(a); }`);
  });
});

describe('a launch that is not checked is found', () => {
  test.each([
    ['alone', `${U}${K}`, /k is not checked$/],
    [
      'with only a synchronise',
      `${U}${K} checkCudaErrors(cudaDeviceSynchronize());`,
      /waiting for the GPU does not report/,
    ],
    ['with a check only before it', `${CHECK} ${U}${K}`, /not checked$/],
    ['with a check on one path', `${U}${K} if (n) ${CHECK}`, /some paths/],
    ['with a check in the other branch', `if (n) ${U}${K} else ${CHECK}`, /not checked$/],
    ['with a return before the check', `if (n) { ${U}${K} return; } ${CHECK}`, /not checked$/],
    [
      'with a check that belongs to later work',
      `${U}${K} report(cudaDeviceSynchronize());\n${K} ${CHECK}`,
      /on line 3, which would get the blame/,
    ],
    ['with its error cleared', `${U}${K}\ncudaGetLastError(); ${CHECK}`, /line 3 clears/],
    ['with a last error that nothing reads', `${U}${K} auto e = «unchecked-call»cudaGetLastError();`, /clears/],
    ['with a check in debug builds', `${U}${K}\n#ifndef NDEBUG\n${CHECK}\n#endif`, /only in debug builds, on line 4/],
    ['after our scope has ended', `{ cuguard::launch_scope scope(s); } ${U}${K}`, /not checked$/],
  ])('%s', (_, statements, message) => {
    expect(expectMarked(inFunction(statements)).findings[0].message).toMatch(message);
  });

  test('with a caller that checks one use and not another', () => {
    const files = { 'a.cu': `void step() { ${U}${K} }`, 'b.cpp': `void run() { step(); ${CHECK}\nstep(); }` };
    expect(expectMarked(files).findings[0].message).toMatch('nor after the call at b.cpp:2');
  });

  test("a function that only has a check's name is none", () => {
    expectMarked(`void checkLastError() { puts("later"); }\n${inFunction(`${U}${K} checkLastError();`)}`);
  });

  test('the host and the device each have their own last error', () => {
    expectMarked(`__global__ void a() { ${U}${K} }\n__global__ void b() { ${K} ${CHECK} }
      void run() { a<<<1, 1>>>(); ${CHECK} ${U}b<<<1, 1>>>(); }`);
  });

  test('a name that is defined in several files means the nearest definition', () => {
    expectMarked({
      'one/util.cu': `void finish() { ${CHECK} }`,
      'one/a.cu': inFunction(`${K} finish();`),
      'two/util.cu': 'void finish() {}',
      'two/a.cu': inFunction(`${U}${K} finish();`),
    });
  });
});

test.each([
  ['k<<<1, 1>>>()', 'k'],
  ['k<float, A<1, 2>><<<g, b, sizeof(A<1, 2>), s>>>(NULL, a > b)', 'k<float,A<1,2>>'],
  ['k<><<<n >> 5, limit<A<int>>>>>(p)', 'k<>'],
  ['::a::b<int>::template k<1><<<1, 1>>>(p)', '::a::b<int>::template k<1>'],
  ['(*pointer)<<<1, 1>>>(p)', '(*pointer)'],
  ['table[n].kernel<<<1, 1>>>(p)', 'table[n].kernel'],
  ['choose(n)<<<1, 1>>>(p)', 'choose(n)'],
  ['k << < dim3{1, 2}, 1 >> > (p)', 'k'],
  ['k\n  <<<1, // blocks\n  1>>>\n  (p,\n  ")")', 'k'],
])('the launch %j is read whole', (launch, kernel) => {
  const { findings, unreadable } = auditOf(inFunction(`if (n) ${launch};`));
  expect(unreadable).toEqual([]);
  expect(findings).toMatchObject([{ line: 2, column: 8, message: `the launch of ${kernel} is not checked` }]);
  expect(findings[0].code).toMatch(/\)$/);
});

test('a long name is cut with an ellipsis', () => {
  const [{ message }] = auditOf(inFunction(`${'k'.repeat(101)}<<<1, 1>>>(p);`)).findings;
  expect(message).toBe(`the launch of ${'k'.repeat(100)}... is not checked`);
});
