// Builds and runs programs before and after --fix, against a stand-in for the CUDA runtime.
import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { generated, run, scratch, succeed } from '@cuguard/tools/testing';
import { beforeAll, expect, test } from 'vitest';
import { fixIn } from './support.ts';

const STAND_IN = path.join(import.meta.dirname, 'stand_in_runtime.cpp');

// Each has a failure that it handles or ignores. BAD is no allocation, and HUGE is more than the device has.
const WORKING = {
  fallback_in_helper: `
    void* try_to_allocate(size_t n) { void* p = nullptr; cudaMalloc(&p, n); cudaMemset(p, 0, n); return p; }
    int main() { size_t n = HUGE; while (!try_to_allocate(n)) n /= 1024; fill<<<1, 32>>>(); return 0; }`,
  fallback_in_loop: `
    int main() { size_t n = HUGE; void* p = nullptr; while (p == nullptr) { cudaMalloc(&p, n); n /= 1024; } fill<<<1, 32>>>(); return 0; }`,
  fallback_in_member: `
    struct Pool { void* base = nullptr; Pool() { cudaMalloc(&base, HUGE); } bool ok() const { return base != nullptr; } };
    int main() { puts(Pool().ok() ? "pooled" : "no pool"); fill<<<1, 32>>>(); return 0; }`,
  later_test: `
    int main() { cudaSetDevice(3); puts("tried"); if (cudaGetLastError() != cudaSuccess) puts("using 0"); fill<<<1, 32>>>(); return 0; }`,
  handled_then_launch: `
    int main() {
      void* p;
      if (cudaMalloc(&p, HUGE) != cudaSuccess) puts("using less");
      fill<<<1, 32>>>();
      if (cudaDeviceSynchronize() != cudaSuccess) return 1;
      return 0;
    }`,
  pending_error_outlives_launch: `
    int main() {
      if (cudaFree(BAD) != cudaSuccess) puts("not ours");
      CUGUARD_CHECK_LAUNCH(fill<<<1, 32>>>());
      return cudaGetLastError() == cudaErrorInvalidValue ? 0 : 1;
    }`,
  exit_lambda: `
    int main() { std::atexit([] { cudaFree(BAD); }); fill<<<1, 32>>>(); return 0; }`,
  destructor_attribute: `
    void* memory = nullptr;
    __attribute__((destructor)) static void last() { cudaFree(memory); }
    int main() { memory = BAD; fill<<<1, 32>>>(); return 0; }`,
  deep_destructor: `
    void f4() { cudaFree(BAD); } void f3() { f4(); } void f2() { f3(); } void f1() { f2(); }
    struct Owner { ~Owner() { f1(); } };
    int main() { { Owner owner; } fill<<<1, 32>>>(); return 0; }`,
  scope_guard: `
    template <class F> struct Finally { F f; ~Finally() { f(); } };
    template <class F> Finally<F> then(F f) { return {f}; }
    int main() { { auto guard = then([] { cudaFree(BAD); }); } fill<<<1, 32>>>(); return 0; }`,
  macro_named_check: `
    #define check(x) assert(x)
    int main() { check(1); fill<<<1, 32>>>(); return 0; }`,
};

// Each loses a failure, which a fix must report.
const FAULTY = {
  lost_call: [
    'int main() { void* p; cudaMalloc(&p, HUGE); fill<<<1, 32>>>(); return 0; }',
    'cudaErrorMemoryAllocation',
  ],
  lost_launch: ['int main() { fill<<<1, 4096>>>(); return 0; }', 'fill<<<1, 4096>>>() was refused'],
  lost_launch_after_handled: [
    'int main() { if (cudaSetDevice(3) != cudaSuccess) puts("using 0"); fill<<<1, 4096>>>(); return 0; }',
    'cudaErrorInvalidConfiguration',
  ],
  lost_launch_with_the_pending_status: [
    'int main() { if (cudaFree(BAD) != cudaSuccess) puts("not ours"); fill<<<dim3(1, 70000), 32>>>(); return 0; }',
    '32>>>() was refused',
  ],
};

const PROGRAMS = { ...WORKING, ...Object.fromEntries(Object.entries(FAULTY).map(([name, [text]]) => [name, text])) };
const NAMES = Object.keys(PROGRAMS);

// nvcc takes seconds for each file, so one file holds every program, each in a namespace.
const ALL = `#include <cassert>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <cuguard/cuguard.cuh>
#undef HUGE
#define HUGE (size_t(1) << 40)
#define BAD reinterpret_cast<void*>(16)
__global__ void fill() {}
${NAMES.map((name) => `namespace ${name} {\n#include "${name}/a.cu"\n}`).join('\n')}
int main(int, char** argv) {
${NAMES.map((name) => `  if (std::strcmp(argv[1], "${name}") == 0) return ${name}::main();`).join('\n')}
  return 9;
}
`;

let before, after, folder;

beforeAll(() => {
  folder = scratch(Object.fromEntries(NAMES.map((name) => [`${name}/a.cu`, `${PROGRAMS[name]}\n`])));
  const include = generated('--libraries', 'runtime');
  const wraps = [...readFileSync(STAND_IN, 'utf8').matchAll(/__wrap_(\w+)/g)].map(
    ([, name]) => `-Xlinker=--wrap=${name}`,
  );
  const build = (program) => {
    succeed('nvcc', ['-std=c++17', '-I', include, 'all.cu', STAND_IN, ...wraps, '-o', program], { cwd: folder });
    // The rest of the runtime is the real one, which must find no GPU.
    return (name) => run(path.join(folder, program), [name], { env: { CUDA_VISIBLE_DEVICES: '' } });
  };
  writeFileSync(path.join(folder, 'all.cu'), ALL);
  before = build('before');
  for (const name of NAMES) fixIn(path.join(folder, name));
  after = build('after');
}, 300_000);

test.each(Object.keys(WORKING))('%s prints the same and exits 0, with its launch checked', (name) => {
  expect(readFileSync(path.join(folder, name, 'a.cu'), 'utf8')).toContain('CUGUARD_CHECK_LAUNCH(fill');
  expect(before(name)).toMatchObject({ exit: 0, stdout: expect.stringContaining('launched'), stderr: '' });
  expect(after(name)).toEqual(before(name));
});

test.each(Object.entries(FAULTY))('%s is reported only after the fix', (name, [, report]) => {
  expect(before(name)).toMatchObject({ exit: 0, stderr: '' });
  expect(after(name)).toMatchObject({ exit: 'SIGABRT', stderr: expect.stringContaining(report) });
});
