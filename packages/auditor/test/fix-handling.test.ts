// The ways in which a program can handle a failure whose status it discards, each beside code that does not.
import { describe, expect, test } from 'vitest';
import { FREE, LAUNCH, checked, declinedFor, expectAllFixed, ours } from './fix-support.ts';
import { expectFixed, inFunction } from './support.ts';

const MUST = '#define MUST(x) { cudaError_t e = (x); if (e) abort(); }\n';

describe('a call whose failure may be expected', () => {
  test.each([
    'cudaMemAdvise(p, n, advice, 0)',
    'cudaMemPrefetchAsync(p, n, 0)',
    'cudaHostRegister(p, n, 0)',
    'cudaDeviceEnablePeerAccess(1, 0)',
    'cudaGraphExecUpdate(exec, graph, &info)',
    'cudaGetDeviceCount(&n)',
    'cusparseXcsrilu02_zeroPivot(h, info, &n)',
    'cusolverSpDcsrcholZeroPivot(h, info, 0, &n)',
    'nvrtcCompileProgram(program, 0, 0)',
    'nvmlDeviceGetFanSpeed(device, &n)',
  ])('is left alone: %s', (call) => {
    expect(declinedFor(/may be an answer/, inFunction(`${call};`))).toBe(1);
  });

  test("is left alone if it is the repository's own", () => {
    const text = `cudaError_t reserve(int n) { return cudaMalloc(&pool, n); }\n${inFunction('reserve(n);')}`;
    expect(declinedFor(/repository's own/, text)).toBe(1);
  });

  test('is any of NCCL, if a communicator may not block', () => {
    const call = 'ncclAllReduce(p, p, n, type, op, comm, s)';
    const poll = 'bool busy(ncclResult_t state) { return state == ncclInProgress; }';
    expect(declinedFor(/ncclInProgress/, { 'a.cu': inFunction(`${call};`), 'b.cpp': poll })).toBe(1);
    expectFixed(ours('check.hpp') + ours('api/nccl.hpp') + inFunction(checked(call)));
  });
});

describe('an output that shows the failure', () => {
  test.each([
    ['in the next test', inFunction('cudaMalloc(&a, 4); cudaMalloc(&b, 4); if (!a || !b) fallback();'), 2],
    [
      'in a later test',
      inFunction('cudaMalloc(&a, 4); cudaMalloc(&b, 4); if (!a) return; n++; if (b == NULL) return;'),
      2,
    ],
    [
      'in members of an array',
      inFunction('cudaMalloc(&a[0].p, 4); cudaMalloc(&a[1].p, 4); return a[0].p && a[1].p;'),
      2,
    ],
    ["in a loop's head", inFunction('void* q = nullptr; while (q == nullptr) { cudaMalloc(&q, n); n /= 2; }'), 1],
    ['at the end of a loop', inFunction('void* q; do cudaMallocHost((void**)&q, n /= 2); while (!q);'), 1],
    ['to a caller', 'void* get(int n) { void* q = nullptr; cudaMalloc(&q, n); return q; }', 1],
    [
      'after it is cleared',
      'void* get(int n) { void* q = nullptr; cudaMalloc(&q, n); cudaMemset(q, 0, n); return q; }',
      2,
    ],
    [
      'to a caller that tests it',
      `void* get() { void* q; cudaMalloc(&q, 4); return q; }\n${inFunction('void* a = get(); use(get()); if (a) work(a);')}`,
      1,
    ],
    ['through a pointer parameter', 'void get(void** out, int n) { cudaMalloc(out, n); }', 1],
    ['through a reference parameter', 'void get(float*& out, int n) { cudaMalloc(&out, n); }', 1],
    ['through a copy', inFunction('void* q; cudaMalloc(&q, n); auto* r = static_cast<int*>(q); if (r) work(r);'), 1],
    ['in a smart pointer', inFunction('float* q; cudaMalloc(&q, n); Owner owner(q); if (!owner) fallback();'), 1],
    ['in a container', inFunction('float* q; cudaMalloc(&q, n); all.push_back(q);'), 1],
    [
      'in a helper',
      `void use(int, float* q) { if (!q) fallback(); }\n${inFunction('float* q; cudaMalloc(&q, n); use(1, q);')}`,
      1,
    ],
    ['in a lambda', inFunction('float* q; auto has = [&] { return q != 0; }; cudaMalloc(&q, n); choose(has);'), 1],
    [
      'in a member',
      'struct A { float* data; A(int n) { cudaMalloc(&data, n); } bool ok() const { return data; } };',
      1,
    ],
    [
      'in a member that another file tests',
      {
        'pool.hpp': 'struct Pool { void* base; void grow(); };',
        'pool.cu': '#include "pool.hpp"\nvoid Pool::grow() { cudaMalloc(&this->base, 4); }',
        'main.cpp': '#include "pool.hpp"\nint main() { Pool pool; pool.grow(); if (!pool.base) slowly(); }',
      },
      1,
    ],
    [
      'in a global that another file tests',
      {
        'a.cu': `void* pool;\n${inFunction('cudaMalloc(&pool, 4);')}`,
        'b.cpp': 'extern void* pool;\nvoid b() { if (pool) go(); }',
      },
      1,
    ],
    [
      'in a member that another method clears',
      'struct A { void* m; A() { cudaMalloc(&m, 4); } bool start() { cudaMemset(m, 0, 4); return m; } };',
      2,
    ],
    [
      'in the device that is read back',
      inFunction('int now; cudaSetDevice(n); MUST(cudaGetDevice(&now)); if (now != n) note();'),
      1,
    ],
    ['in a static that the next call tests', inFunction('static void* q; if (!q) cudaMalloc(&q, n);'), 1],
    [
      'as a value that was not replaced',
      inFunction('size_t left = 0, all = 0; cudaMemGetInfo(&left, &all); if (left < n) slowly();'),
      1,
    ],
    ['as a default', inFunction('int count = 8; cudaDeviceGetAttribute(&count, what, 0); work(count);'), 1],
    ['through another name', inFunction('void* q = 0; void*& r = q; cudaMalloc(&q, n); if (!r) slowly();'), 1],
    [
      'in a macro that names it',
      `#define BAIL if (!q) return
${inFunction('void* q = 0; cudaMalloc(&q, n); BAIL;')}`,
      1,
    ],
    [
      'outside the lambda that allocates',
      inFunction('void* q = 0; [&] { cudaMalloc(&q, n); }(); if (!q) slowly();'),
      1,
    ],
    [
      'beside its release',
      inFunction('void* q; int big = 1; cudaMalloc(&q, n); if (q) { MUST(cudaFree(q)); big = 0; }'),
      1,
    ],
    [
      'in a kernel',
      `__global__ void k(int* a) { if (a) *a = 1; }
${inFunction('cudaMalloc(&p, n); CUGUARD_LAUNCH(k<<<1, 1>>>(p));')}`,
      1,
    ],
    ['to an initialiser', 'void* get() { void* q; cudaMalloc(&q, 4); return q; }\nA::A() : m(get()) { get(); }', 1],
    ["as a caller's value", 'void ask(int* device) { cudaGetDevice(device); }', 1],
  ])('%s', (_, fixture, count) => {
    expect(declinedFor(/may show a failure|may be meant to leave null/, fixture)).toBe(count);
  });

  const ALLOCATE = checked('cudaMalloc((void**)&p, 4)');

  test.each([
    ['is only given to CUDA', inFunction(`${ALLOCATE} ${checked('cudaMemset(p, 0, 4)')} if (n > 1) return; ${FREE}`)],
    ['is tested only after a kernel has used it', inFunction(`${ALLOCATE} ${LAUNCH} if (p) done();`)],
    ['is tested only to free it', `float* p;\nvoid a() { ${ALLOCATE} }\nvoid b() { if (p) { ${FREE} p = NULL; } }`],
    ['is tested only to end the program', inFunction(`${ALLOCATE} if (!p) exit(1);`)],
    ['is read through', inFunction(`${checked('cudaMallocManaged(&p, 4)')} if (p[0] > 1) return;`)],
    ['is given to Thrust', inFunction(`${ALLOCATE} thrust::device_ptr<float> t(p); thrust::sort(t, t + n);`)],
    ['is given to a helper that launches', `void go(float* p) { ${LAUNCH} }\n${inFunction(`${ALLOCATE} go(p);`)}`],
    [
      'is returned to callers that only use it',
      `float* get() { float* p; ${ALLOCATE} return p; }\n${inFunction(`p = get(); ${LAUNCH}`)}`,
    ],
    ['is a member that nothing tests', `struct A { float* p; A() { ${ALLOCATE} } void go() { ${LAUNCH} } };`],
    [
      'had no value before',
      inFunction(`cudaDeviceProp it; ${checked('cudaGetDeviceProperties(&it, 0)')} if (it.major < 8) return;`),
    ],
    [
      'is only printed',
      inFunction(`float ms = 0; ${checked('cudaEventElapsedTime(&ms, a, b)')} printf("%f", ms); std::cout << ms / n;`),
    ],
  ])('is not one that %s', (_, text) => {
    expectAllFixed(text);
  });
});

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
      'that ends the program as a success',
      'int main() { cudaSetDevice(0); if (cudaMalloc(&p, 4)) { puts("skipped"); exit(0); } }',
    ],
  ])('%s', (_, fixture) => {
    expect(declinedFor(/reads the last error and goes on|tests a later call and goes on/, fixture)).toBe(1);
  });

  test.each([
    ['comes before it', inFunction(`${SURVIVES} ${FREE}`)],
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

describe('a program that goes on without a GPU', () => {
  const PROBE = 'bool has_gpu() { int n = 0; return cudaGetDeviceCount(&n) == cudaSuccess && n > 0; }\n';
  const program = (statements, helpers = '') =>
    `${PROBE}${helpers}\nint main() { bool gpu = has_gpu(); ${statements} }`;

  test.each([
    ['at its end', program('cudaDeviceReset();')],
    ['in a timer', program('now();', 'void now() { cudaDeviceSynchronize(); }')],
    ['before it chooses', program('cudaEventCreate(&start); if (gpu) work();')],
    ['after both ways', program('if (gpu) CUGUARD_LAUNCH(k<<<1, 1>>>(p)); cudaDeviceSynchronize();')],
    ['before it returns early', program('cudaMemset(p, 0, 4); if (!gpu) return 0; CUGUARD_LAUNCH(k<<<1, 1>>>(p));')],
    ['after it has counted none', 'int main() { int n = 0; (void)cudaGetDeviceCount(&n); use(n); cudaDeviceReset(); }'],
    ['after a start that failed', 'int main() { if (cudaFree(0)) on_cpu(); cudaDeviceReset(); }'],
    ['after an allocation that failed', inFunction('use(cudaMalloc(&p, 4) == cudaSuccess); cudaFree(p);')],
  ])('may make a call %s', (_, text) => {
    expect(declinedFor(/may also run without a GPU/, text)).toBe(1);
  });

  test('may start CUDA before an allocation whose pointer it tests', () => {
    const text = inFunction('cudaFree(0); void* q = 0; cudaMalloc(&q, 4); if (!q) on_cpu();');
    expect(declinedFor(/may also run without a GPU|may show a failure/, text)).toBe(2);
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

describe('clean-up', () => {
  const END = 'void end(float* p) { cudaFree(p); }\n';
  const chain = Array.from({ length: 20 }, (_, n) => `void f${n + 1}() { f${n}(); }\n`).join('');

  test.each([
    ['deep below a destructor', `void f0() { cudaFree(p); }\n${chain}struct A { ~A() { f20(); } };`],
    ['that launches, below a destructor', `void f0() { k<<<1, 1>>>(p); }\n${chain}struct A { ~A() { f20(); } };`],
    [
      'in an override that a destructor calls',
      'struct B { virtual void stop() {} };\nstruct D : B { void stop() { cudaFree(p); } };\nstruct A { B* b; ~A() { b->stop(); } };',
    ],
    ['in a macro that a destructor uses', `${END}#define END() end(p)\nstruct A { ~A() { END(); } };`],
    ['with the destructor attribute', '__attribute__((destructor)) static void last() { cudaFree(p); }'],
    ['in a lambda for atexit', 'int main() { std::atexit([] { cudaFree(p); }); }'],
    ['that launches, in a lambda for atexit', 'int main() { std::atexit([] { k<<<1, 1>>>(p); }); }'],
    ['below a function for atexit', `${END}void last() { end(p); }\nint main() { atexit(&last); }`],
    ['in a scope guard', inFunction('auto a = on_leaving([&] { cudaStreamSynchronize(s); });')],
    [
      'that launches, in a scope guard',
      `struct Last { ~Last() { f(); } };\n${inFunction('Last a{[&] { k<<<1, 1>>>(p); }};')}`,
    ],
    [
      'that launches, in a guard that a function makes',
      `struct Last { ~Last() { f(); } };\nLast then(F f) { return {f}; }\n${inFunction('auto a = then([&] { k<<<1, 1>>>(p); });')}`,
    ],
    ['in the block of a macro', inFunction('SCOPE_EXIT { cudaFree(p); };')],
    ['in the argument of a macro', END + inFunction('DEFER(end(p));')],
    ['in a stored lambda', inFunction('hooks.last = [p] { cudaFree(p); };')],
    ['in a table of functions', `${END}const Backend backend = { "gpu", end };`],
    ['that a library offers', 'extern "C" void model_destroy(Model* m) { cudaFree(m->p); }'],
    [
      'that an allocator offers',
      'struct A { void deallocate(float* p) { cudaFree(p); } };\nint main() { A().deallocate(p); }',
    ],
    ['in a functor', 'struct A { void operator()(void* p) const { log(p); if (p) cudaFree((char*)p); } };'],
    ['in a functor outside its class', 'template <class T> void A<T>::operator()(T* p) { cudaFree(p); }'],
    ['below a functor', `${END}struct A { void operator()(float* p) { end(p); } };`],
    ['in a deleter', inFunction('std::shared_ptr<float> a(p, [=](float* q) { cudaStreamSynchronize(s); });')],
    ['in a deleter for reset', inFunction('a.reset(p, [](float* q) { log(q); cudaFree(q); });')],
    ["in a member's deleter", 'A::A(float* p) : owner(p, [](float* q) { cudaFree(q); }) {}'],
    [
      'in a deleter with a name',
      inFunction('auto end = [](float* q) { cudaFree(q); }; std::unique_ptr<float, decltype(end)> a(p, end);'),
    ],
    ['in a function as a deleter', END + inFunction('auto a = std::unique_ptr<float, void (*)(float*)>{p, &end};')],
    ['below a deleter', END + inFunction('return std::shared_ptr<float>(p, [](float* q) { end(q); });')],
  ])('is left alone %s', (_, fixture) => {
    expect(declinedFor(/destructor|at exit/, fixture)).toBe(1);
  });

  const TRY = 'cudaError_t e = cudaMalloc(&p, 4);';

  test.each([
    ['if (cudaMalloc(&p, 4) != cudaSuccess) goto Error; work(); Error: cudaFree(p); cudaSetDevice(0);', /Error:/, 2],
    [`${TRY} if (e != cudaSuccess) { log(); goto out; } return; out: if (n) cudaSetDevice(0);`, /cleanup after out/, 1],
    ['if (!load()) goto done; work(); done: for (;n--;) cudaFree(p);', /cleanup after done/, 1],
    ['OR_LEAVE(cudaMalloc(&p, 4)); leave: cudaFree(p);', /cleanup after leave/, 1],
    [`${TRY} if (e != cudaSuccess) { cudaFree(q); return; }`, /branch for a failure/, 1],
    [`${TRY} if (cudaSuccess == e) work(); else cudaFree(q);`, /branch for a failure/, 1],
  ])('after a failure is left alone in %s', (statements, reason, count) => {
    expect(declinedFor(reason, inFunction(statements))).toBe(count);
  });

  test("has a counterpart in a global's constructor", () => {
    expect(declinedFor(/before main/, 'struct A { A() { cudaSetDevice(0); } };\nstatic A a;')).toBe(1);
  });

  test('after a failure is left alone in a helper', () => {
    expect(
      declinedFor(/call of end at a.cu:3 is in a catch/, END + inFunction('try { go(); } catch (...) { end(p); }')),
    ).toBe(1);
  });

  test.each([
    ['a helper that only main calls', `void end(float* p) { ${FREE} }\nint main() { end(p); }`],
    ['a lambda that is only called', inFunction(`auto end = [&] { ${FREE} }; end(); [&] { ${FREE} }();`)],
    ['a lambda of an algorithm', inFunction(`std::for_each(a, b, [](float* p) { ${FREE} });`)],
    ['the code beside a deleter', inFunction(`std::shared_ptr<float> a(make(), [](float* q) { free(q); }); ${FREE}`)],
    [
      'a thread that launches',
      inFunction(`std::thread worker([&] { ${LAUNCH} ${FREE} });\n#pragma omp parallel\n{ ${FREE} }`),
    ],
    [
      'a bound function that launches',
      `void go(float* p) { ${LAUNCH} ${FREE} }\nvoid bind(Module m) { m.def("go", &go); }`,
    ],
    [
      'a lambda for a method of a class with a destructor',
      `A::~A() {}\nvoid A::each(F f) { f(); }\nvoid A::go() { each([&] { ${LAUNCH} }); }`,
    ],
    ['a functor that launches', `struct A { void operator()(float* p) { ${LAUNCH} ${FREE} } };`],
    [
      'a method named like std::forward',
      `struct Net { void forward() { ${LAUNCH} } };\nint pass(int&& t) noexcept { return std::forward<int>(t); }`,
    ],
    ['the code before a label', inFunction(`if (cudaMalloc(&p, 4)) goto Error; ${FREE} Error: return;`)],
    [
      'the code after a label that skips',
      inFunction(`if (n == 0) goto next; work(); next: ${checked('cudaMemset(p, 0, 4)')}`),
    ],
    ['the code after a label that repeats', inFunction(`again: ${FREE} if (n--) goto again;`)],
    ['the branch for a success', inFunction(`${TRY} if (e != cudaSuccess) return; else ${FREE}`)],
  ])('is not %s', (_, text) => {
    expectAllFixed(text);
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
