// The sites that may run after a failure which the program survives, or with no GPU, each beside code that does not.
import { describe, expect, test } from 'vitest';
import { FREE, LAUNCH, MUST, checked, declinedFor, expectAllFixed, ours } from './fix-support.ts';
import { expectFixed, inFunction } from './support.ts';

const [GO, WRAPPED] = ['k<<<1, 1>>>(p);', 'CUGUARD_LAUNCH(k<<<1, 1>>>(p));'];

describe('a failure that the program deals with only later', () => {
  const HAS_GPU = 'bool has_gpu() { int n = 0; return cudaGetDeviceCount(&n) == cudaSuccess && n > 0; }\n';
  const NOTE = '#define NOTE(x) do { if ((x) != cudaSuccess) has_failed = true; } while (0)\n';

  test.each([
    ['a variable', inFunction(`auto e = cudaMalloc(&p, 4); ${GO} if (e != cudaSuccess) on_cpu();`)],
    [
      'a variable, above the site',
      `void go() { if (n) ${GO} }\n${inFunction('auto e = cudaMalloc(&p, 4); go(); if (e) on_cpu();')}`,
    ],
    ['a variable that is returned', `bool go() { bool ok = cudaMalloc(&p, 4) == cudaSuccess; ${GO} return ok; }`],
    ["a helper's answer", `${HAS_GPU}int main() { bool gpu = has_gpu(); cudaEventCreate(&start); if (gpu) work(); }`],
    [
      "a helper's answer, before it returns early",
      `${HAS_GPU}int main() { bool gpu = has_gpu(); cudaMemset(p, 0, 4); if (!gpu) return 0; ${WRAPPED} }`,
    ],
    ['a flag', inFunction(`if (cudaMalloc(&p, 4) != cudaSuccess) has_failed = true; ${GO}`)],
    ['a flag that a macro sets', NOTE + inFunction(`NOTE(cudaMalloc(&p, 4)); ${GO}`)],
    [
      'a member',
      `struct A { void start() { status = cudaMalloc(&p, 4); } void step() { ${GO} } };\nint main() { A a; a.start(); a.step(); }`,
    ],
  ])('keeps checks from the sites in between, if it is in %s', (_, text) => {
    expect(declinedFor(/only later/, text)).toBe(1);
  });

  test.each([
    [
      'has been dealt with',
      inFunction(`auto e = cudaMalloc(&p, 4); if (e != cudaSuccess) puts("using less"); ${LAUNCH}`),
    ],
    [
      'sets a flag that decides the launch',
      inFunction(`if (cudaMalloc(&p, 4)) use_gpu = false; if (use_gpu) ${LAUNCH}`),
    ],
    [
      'sets a flag that decides a return',
      NOTE + inFunction(`NOTE(cudaMalloc(&p, 4)); if (has_failed) return; ${LAUNCH}`),
    ],
    [
      'sets only a local of a helper',
      `int count() { int n; if (cudaGetDeviceCount(&n)) n = 0; return n; }\n${inFunction(`use(count()); ${LAUNCH}`)}`,
    ],
    [
      'is of a property, once a GPU is known',
      MUST + inFunction(`MUST(cudaSetDevice(0)); if (cudaDeviceGetAttribute(&rate, what, 0)) rate = 1; ${LAUNCH}`),
    ],
  ])('is not one that %s', (_, text) => {
    expectAllFixed(text);
  });
});

describe('a release after a failure that the program survives', () => {
  const WARN = 'void warn() { if (cudaPeekAtLastError() != cudaSuccess) puts("failed"); }\n';

  test.each([
    ['a warning', WARN + inFunction(`${WRAPPED} warn(); cudaFree(p);`)],
    [
      'a warning, in a helper',
      `${WARN}void tidy() { if (p) cudaFree(p); }\n${inFunction(`${WRAPPED} warn(); tidy();`)}`,
    ],
    ['a break', inFunction(`do { if (cudaMalloc(&p, 4) != cudaSuccess) break; ${WRAPPED} } while (0); cudaFree(p);`)],
    ['a stored test', `bool go() { ${WRAPPED} bool ok = cudaGetLastError() == cudaSuccess; cudaFree(p); return ok; }`],
  ])('is left alone after %s', (_, text) => {
    expect(declinedFor(/the program (?:goes on|deals with)/, text)).toBe(1);
  });

  test.each([
    ['the function', inFunction(`if (cudaMalloc(&p, 4) != cudaSuccess) return; ${LAUNCH} ${FREE}`)],
    ['a macro', `#define TRY(x) if (x) return\n${inFunction(`TRY(cudaMalloc(&p, 4)); ${LAUNCH} ${FREE}`)}`],
  ])('is checked if %s returns on that failure', (_, text) => {
    expectAllFixed(text);
  });
});

describe('a program that goes on without a GPU', () => {
  const PROBE = 'bool has_gpu() { int n = 0; return cudaGetDeviceCount(&n) == cudaSuccess && n > 0; }\n';
  const program = (statements, helpers = '') =>
    `${PROBE}${helpers}\nint main() { bool gpu = has_gpu(); show(gpu); ${statements} }`;

  test.each([
    ['at its end', program('cudaDeviceReset();')],
    ['in a timer', program('now();', 'void now() { cudaDeviceSynchronize(); }')],
    ['after both ways', program('if (gpu) CUGUARD_LAUNCH(k<<<1, 1>>>(p)); cudaDeviceSynchronize();')],
    ['after it has counted none', 'int main() { int n = 0; (void)cudaGetDeviceCount(&n); use(n); cudaDeviceReset(); }'],
    ['after a start that failed', 'int main() { if (cudaFree(0)) on_cpu(); cudaDeviceReset(); }'],
    [
      'after any call that failed',
      'bool has() { return cudaGetDevice(&n) == cudaSuccess; }\nint main() { use(has()); cudaDeviceReset(); }',
    ],
    [
      "after a library's call that failed",
      'void init() { use(cublasCreate(&h) == 0); }\nint main() { init(); cudaDeviceReset(); }',
    ],
    [
      'after a constructor that fell back',
      'struct A { A() { if (cudaMallocHost(&p, 4)) p = malloc(4); } };\nint main() { A a; cudaEventRecord(e); }',
    ],
    [
      'after a caught exception',
      'int main() { try { thrust::device_vector<int> v(1); } catch (...) { on_cpu(); } cudaDeviceReset(); }',
    ],
    [
      "after a warning of its launch's failure",
      inFunction(`${WRAPPED} if (cudaDeviceSynchronize()) puts("failed"); cudaMemset(p, 0, 4);`),
    ],
    ['after an allocation that failed', inFunction('use(cudaMalloc(&p, 4) == cudaSuccess); cudaFree(p);')],
  ])('may make a call %s', (_, text) => {
    expect(declinedFor(/may also run without a GPU/, text)).toBe(1);
  });

  test('may start CUDA before an allocation whose pointer it tests', () => {
    const text = inFunction('cudaFree(0); void* q = 0; cudaMalloc(&q, 4); if (!q) on_cpu();');
    expect(declinedFor(/tests a later call and goes on|may show a failure/, text)).toBe(2);
  });

  test.each([
    ['beside a launch', program(`if (gpu) { ${FREE} for (;n--;) ${LAUNCH} ${FREE} }`)],
    [
      'below a function that launches',
      program('if (gpu) go();', `void tidy() { ${FREE} }\nvoid go() { ${LAUNCH} tidy(); }`),
    ],
    ['if it ends without one', `int main() { int n; (void)cudaGetDeviceCount(&n); if (n == 0) exit(1); ${FREE} }`],
  ])('has its calls checked %s', (_, text) => {
    expectAllFixed(text);
  });
});

describe('a program that can finish with no work for the GPU', () => {
  const program = (statements, helpers = '') => `${ours('cuguard.cuh')}${helpers} int main(int n) { ${statements} }`;

  test.each([
    ['after either way', program(`if (n) ${LAUNCH} else on_cpu(); cudaDeviceSynchronize();`)],
    [
      'after a helper that chooses',
      program('go(n); cudaDeviceReset();', `void go(int n) { if (!n) return on_cpu(); ${LAUNCH} }`),
    ],
    ['in its timer', program(`now(); if (n) ${LAUNCH}`, 'void now() { cudaDeviceSynchronize(); }')],
    ['before it prints its help', program(`cudaSetDevice(0); if (n) { usage(); exit(0); } ${LAUNCH}`)],
  ])('has no check on a call %s', (_, text) => {
    expect(declinedFor(/no work for the GPU/, text)).toBe(1);
  });

  const [CHOOSE, WAIT] = [checked('cudaSetDevice(0)'), checked('cudaDeviceSynchronize()')];

  test.each([
    [
      'uses it either way',
      program(`${CHOOSE} if (n) ${LAUNCH} else go(); ${WAIT}`, `void go() { for (;n--;) ${LAUNCH} }`),
    ],
    ['otherwise fails', program(`${CHOOSE} if (n) return 1; ${LAUNCH}`)],
    ['always allocates on it', program(`${CHOOSE} ${checked('cudaMalloc(&p, 4)')} if (n) ${LAUNCH} ${WAIT}`)],
  ])('is not one that %s', (_, text) => {
    expect(expectFixed(text).findings.filter(({ isFixed }) => !isFixed)).toEqual([]);
  });
});
