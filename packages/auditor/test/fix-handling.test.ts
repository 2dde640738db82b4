// The calls whose failure a program may expect, or see in their outputs, each beside code that does neither.
import { describe, expect, test } from 'vitest';
import { FREE, LAUNCH, checked, declinedFor, expectAllFixed, ours } from './fix-support.ts';
import { expectFixed, inFunction } from './support.ts';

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
    expect(declinedFor(/can fail in normal use/, inFunction(`${call};`))).toBe(1);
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
    [
      'in a loop over a range',
      inFunction('float* all[2]; cudaMalloc(&all[n], 4); for (auto q : all) if (!q) slowly();'),
      1,
    ],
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
    [
      'is freed in a loop over a range',
      inFunction(`float* all[2]; ${checked('cudaMalloc(&all[n], 4)')} for (auto p : all) ${FREE}`),
    ],
    [
      'is a member named like an axis',
      `__global__ void k(A a) { if (threadIdx.x < 4) a.x[0] = 1; }\nvoid make(A* a) { ${checked('cudaMalloc(&a->x, 4)')} }`,
    ],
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
