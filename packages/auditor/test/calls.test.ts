import { describe, expect, test } from 'vitest';
import { auditOf, expectMarked, inFunction } from './support.ts';

const U = '«unchecked-call»';

describe('a status that is used draws no finding', () => {
  test.each([
    [
      'tested in a condition',
      'if (cudaFree(p) != cudaSuccess) abort(); while (cudaStreamQuery(s)) {} switch (cudaFree(p)) {}',
    ],
    ['tested by an operator', 'cudaFree(p) == cudaSuccess || fail(); n = cudaFree(p) ? 1 : 2;'],
    ['assigned and tested later', 'cudaError_t e = cudaFree(p);\nn++;\nif (e != cudaSuccess) abort();'],
    ['assigned in a condition', 'cudaError_t e; if ((e = cudaFree(p)) != cudaSuccess) abort();'],
    ['assigned in both branches', 'cudaError_t e; if (n) e = cudaFree(p); else e = cudaSetDevice(0); report(e);'],
    [
      'assigned in both branches of an #if',
      'cudaError_t e;\n#if A\ne = cudaFree(p);\n#else\ne = cudaSetDevice(0);\n#endif\nreport(e);',
    ],
    [
      'tested by the next round of a loop',
      'cudaError_t e = cudaSuccess; while (e == cudaSuccess) { e = cudaFree(p); }',
    ],
    ['tested in each pass', 'int e; for (int i = 0; i < n; i++) { report(e); e = cudaFree(p); } report(e);'],
    ['gathered in a loop', 'int e = 0; for (int i = 0; i < n; i++) e |= cudaFree(p); report(e);'],
    ['stored by one pass', 'int e; for (int i = 0; i < n; i++) if (i == 2) e = cudaFree(p); report(e);'],
    [
      'tried until it works',
      `int e; while (!p) e = cudaMalloc(&p, n /= 2); report(e);
       for (; n > 0 && !p; n /= 2) e = cudaMalloc(&p, n); report(e);
       for (; n > 0; n /= 2) { e = cudaMalloc(&p, n); if (p) break; } report(e);`,
    ],
    ['left to the last error by a loop', 'int e; for (; n > 0; n--) e = cudaFree(p); report(e, cudaGetLastError());'],
    ['given to an empty if on purpose', 'if (cudaFree(p)) {}'],
    ['tested after a goto', 'cudaError_t e = cudaFree(p); goto end; e = cudaSuccess; end: report(e);'],
    ['gathered', 'int all = 0; all |= cudaFree(p); all |= cudaSetDevice(0); if (all) abort();'],
    ['copied', 'auto e = cudaFree(p); bool ok = e == cudaSuccess; if (!ok) abort();'],
    [
      'hidden for a while by an inner variable',
      'auto e = cudaFree(p); { auto e = cudaSetDevice(0); report(e); } report(e);',
    ],
    ['read by a lambda', 'cudaError_t e; auto test = [&] { report(e); }; e = cudaFree(p); test();'],
    ['stored elsewhere', 'state.last = cudaFree(p); *out = cudaFree(p); all[0] = cudaFree(p); global = cudaFree(p);'],
    ['printed', 'std::cerr << cudaFree(p); puts(cudaGetErrorString(cudaFree(p)));'],
    ['cast to void', '(void)cudaFree(p); static_cast<void>(cudaFree(p)); auto e = cudaFree(p); (void)e;'],
    ['in a macro from outside', 'checkCudaErrors(cudaFree(p)); CUGUARD_CHECK(cublasDestroy(h));'],
    ['noticed by the last error at once', 'cudaMalloc(&p, 4); cudaMemset(p, 0, 4); if (cudaGetLastError()) abort();'],
  ])('%s', (_, statements) => {
    expect(expectMarked(inFunction(statements)).counts.calls).toBeGreaterThan(0);
  });

  test('returned', () => {
    expect(
      expectMarked('cudaError_t a() { return cudaFree(0); }\nint b() { auto e = cudaFree(0); return (int)e; }').counts
        .calls,
    ).toBe(2);
  });

  test('read by a macro that names the variable', () => {
    expectMarked(`#define TEST() if (e) abort()\n#define OWN(x) { int e = x; if (e) abort(); }
      void a() { auto e = cudaFree(0); TEST(); }\nvoid b() { auto e = ${U}cudaFree(0); OWN(1); }`);
  });
});

describe('a status that is lost is found', () => {
  test.each([
    ['as a statement', `${U}cudaFree(p); ${U}::cudaFree(p); (${U}cudaFree(p)); ${U}cudaMalloc<float>(&p, 4);`],
    [
      'in each kind of body',
      `if (n) ${U}cudaFree(p); else ${U}cudaFree(p); for (${U}cudaFree(p); n; ${U}cudaFree(p)) ${U}cudaFree(p); do ${U}cudaFree(p); while (n);`,
    ],
    ['after labels', `switch (n) { case A::b: ${U}cudaFree(p); default: ${U}cudaFree(p); } end: ${U}cudaFree(p);`],
    [
      'in an operator that drops it',
      `n ? ${U}cudaFree(p) : ${U}cudaSetDevice(0); ${U}cudaFree(p), n++; n && ${U}cudaFree(p);`,
    ],
    ['in a lambda', `each(all, [&](float* q) mutable -> void { ${U}cudaFree(q); });`],
    ['in a local class', `struct Owner { ~Owner() { ${U}cudaFree(0); } } owner;`],
    ["in a macro's block", `FOR_EACH(i, n) { ${U}cudaFree(p); } TIMED({ ${U}cudaFree(p); });`],
    ['after a macro without a semicolon', `START(1)\n${U}cudaFree(p);\nSTOP\n${U}cudaFree(p);`],
    [
      'never read',
      `cudaError_t e = ${U}cudaFree(p); cudaError_t f(${U}cudaFree(p)); bool ok = ${U}cudaFree(p) == cudaSuccess;`,
    ],
    ['overwritten', `cudaError_t e; e = ${U}cudaFree(p); e = cudaSetDevice(0); report(e);`],
    [
      'overwritten by the next pass',
      `cudaError_t e; for (int i = 0; i < n; i++) e = ${U}cudaMemset(p, 0, 4); report(e);
       for (auto q : all) { use(q); e = ${U}cudaFree(q); } return e;`,
    ],
    ['overwritten in a global', `global = ${U}cudaFree(p); global = cudaSetDevice(0);`],
    ['read only before', `auto e = cudaFree(p); report(e); e = ${U}cudaFree(p);`],
    ['with a namesake read in the next block', `{ auto e = ${U}cudaFree(p); } { auto e = cudaFree(p); report(e); }`],
    ['before a launch and its check', `${U}cudaMalloc(&p, 4); k<<<1, 1>>>(p); report(cudaGetLastError());`],
    ['of a library, which the last error does not hold', `${U}cublasDestroy(h); report(cudaGetLastError());`],
    [
      'of every library',
      `${U}cuMemFree_v2(d); ${U}cufftDestroy(h); ${U}ncclGroupEnd(); ${U}cudnnDestroy(h); ${U}nvmlShutdown();`,
    ],
    ['of removed functions', `${U}cudaThreadSynchronize(); ${U}cudaBindTexture(0, t, p); ${U}cusparseScsrmv(h);`],
    ['of other headers', `${U}cudaProfilerStart(); ${U}cudaGraphicsGLRegisterBuffer(&r, 1, 0);`],
    [
      'in every branch of an #if',
      `#if A\nif (n) {\n${U}cudaFree(p);\n#elif B\nif (p) {\n${U}cudaFree(p);\n#else\n{\n${U}cudaFree(p);\n#endif\n}`,
    ],
    ['by a peek, though a bare get is a deliberate clear', `${U}cudaPeekAtLastError(); n++; cudaGetLastError();`],
  ])('%s', (_, statements) => {
    expectMarked(inFunction(statements));
  });

  test('in every kind of function', () => {
    expectMarked(`namespace a::b { extern "C" { struct __align__(8) S : Base<int> {
      public: S() : x{1}, y(2) { ${U}cudaFree(0); } S& operator=(S&&) noexcept { ${U}cudaFree(0); }
      template <class T = int> auto get() const -> T { ${U}cudaFree(0); } }; } }
      struct Thing* make(void) { ${U}cudaFree(0); }
      TEST(Suite, name) { ${U}cudaFree(0); }
      int old(a) int a; { ${U}cudaFree(0); }
      static auto release = [] { ${U}cudaFree(0); };
      #define RELEASE(p) do { ${U}cudaFree(p); } while (0)`);
  });

  test("behind the repository's own names", () => {
    expectMarked({
      'gpu.h':
        '#define gpuFree cudaFree\n#define ALLOCATE(p) (cudaMalloc(&p, 4))\n#define WAIT cudaDeviceSynchronize()\n',
      'a.cpp': `#include "gpu.h"\n${inFunction(`${U}gpuFree(p); ${U}ALLOCATE(p); ${U}WAIT; report(gpuFree(p));`)}`,
    });
  });

  test('with a message that says how', () => {
    const { findings } = auditOf(inFunction('auto e = cudaFree(p);\ne = cudaSetDevice(0);\ncudaDeviceReset();'));
    expect(findings.map(({ message }) => message)).toEqual([
      'the status of cudaFree is stored in e, which line 3 overwrites before any test',
      'the status of cudaSetDevice is stored in e, and never tested',
      'the status of cudaDeviceReset is discarded',
    ]);
  });
});

describe('what is no call and no launch is not counted', () => {
  test.each([
    ['comments', '// cudaFree(p); \\\ncudaFree(p);\n/* k<<<1, 1>>>(p);\ncudaFree(p); */'],
    ['strings', String.raw`puts("\"; cudaFree(p); k<<<1, 1>>>(p);"); n = '"' + 1'000; puts("'");`],
    ['raw strings', 'puts(u8R"x(\n)"; cudaFree(p); k<<<1, 1>>>(p);\n#if 0\n)x");'],
    ['#if 0', "#if 0\ndon't {\n#if 1\ncudaFree(p);\n#endif\n#elif 1\n#else\nk<<<1, 1>>>(p);\n#endif"],
    ['names that start with cuda', 'cudaSetUp(p); cudaFreeAll(p); cuda_free(p); my_cudaFree(p);'],
    ['functions that return no status', 'cudaGetErrorString(e); cudaCreateChannelDesc<float>(); cudnnGetVersion();'],
    ['members and other namespaces', 'api.cudaFree(p); api->cudaFree(p); cuguard::checked::cudaFree(p);'],
    ['declarations and addresses', 'extern cudaError_t cudaFree(void*); auto f = &cudaFree; use(cudaFree);'],
    ['operator<<<T>', 'operator<<<int>(std::cout, n); operator<< <int>(std::cout, n); std::vector<A<B<int>>> (v);'],
  ])('%s', (_, statements) => {
    expect(expectMarked(inFunction(statements)).counts).toMatchObject({ calls: 0, launches: 0 });
  });

  test("a function of the repository's own with a library's name, or of the first cuBLAS API", () => {
    const { counts } = expectMarked({
      'a.cpp': 'static void cudaFree(void*) {}\nvoid run() { cudaFree(0); }',
      'b.c': `#include <cublas.h>\nvoid run(void) { cublasSscal(1, 2, 0, 1); ${U}cublasSetVector(1, 4, 0, 1, 0, 1); }`,
    });
    expect(counts.calls).toBe(1);
  });
});
