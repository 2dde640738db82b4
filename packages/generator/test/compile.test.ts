// What the generated headers must, and must not, let a compiler accept.
import path from 'node:path';
import { listFiles } from '@cuguard/core';
import { cudaInclude, generated, run, scratch, succeed } from '@cuguard/tools/testing';
import { beforeAll, describe, expect, test } from 'vitest';

const include = generated('--libraries', 'runtime,driver');
const toolkitInclude = cudaInclude();
const STRICT = ['-Wall', '-Wextra', '-Werror'];

function host(source, ...flags) {
  const args = ['-std=c++17', '-fsyntax-only', '-I', include, '-isystem', toolkitInclude, ...flags, '-x', 'c++', '-'];
  return run('g++', args, { input: source });
}

const CLEAN = { exit: 0, stderr: '' };

/** The flags that put `source` before a file, precompiled. It is ready once the suite's tests start. */
function precompiled(source, ...flags) {
  const header = path.join(scratch({ 'first.hpp': source }), 'first.hpp');
  beforeAll(() => {
    const args = ['-std=c++17', '-I', include, '-isystem', toolkitInclude, ...flags, header];
    expect(run('g++', args)).toMatchObject(CLEAN);
  });
  return ['-include', header, '-Werror=invalid-pch'];
}

describe.for(['-UCUGUARD_COMPILED', '-DCUGUARD_COMPILED'])('with %s', (mode) => {
  test.for(listFiles(include).filter((file) => /\.(hpp|cuh)$/.test(file)))('%s stands alone', (file) => {
    expect(host(`#include <${file}>`, ...STRICT, mode)).toMatchObject(CLEAN);
  });
});

describe('misuse', () => {
  const headers = `#include <cuguard/graph.hpp>
    #include <cuguard/recovery.hpp>
    #include <cuguard/api/runtime.hpp>
    #include <chrono>
    #include <cuda.h>
    #include <vector>`;
  const unit = (statement, prelude = headers) => `${prelude}
    using namespace cuguard;
    void kernel(span<float>, int*), counted(int), of_a_byte(unsigned char), changes(int&);
    std::vector<double> work(std::string, short);
    void use(device_buffer<float>& x, const device_buffer<float>& fixed, stream& s) {
      (void)x, (void)fixed, (void)s;
      ${statement};
    }`;

  test.for(['-std=c++17', '-std=c++20'])('its healthy twins are clean under pedantic warnings with %s', (standard) => {
    const twins = `launch(kernel, {grid(4), block(256), s}, x, NULL);
      launch(kernel, {block(dim3(2)), over(x.size()), shared_bytes(8), nullptr}, x, 0);
      span<const float> view = fixed;
      view = x;
      view = x.view();
      x.copy_from(view);
      fixed.copy_to(x);
      pinned_buffer<float> pinned(short{1});
      pinned[0u] = view[-1 + 1];
      std::vector<float> host(8);
      const span2d matrix(x, 2, 2u, pitch_elements(x.size()));
      const span3d<const float, guard_mode::skip> box(span{host}, 2, 2, 2);
      array<float, 2, 2> table{};
      table(0, 1) = box.tile(0, 0, 0, 1, 1, 1)(0, 0, 0) + view_as<packet<float>>(matrix.unguarded())(0, 0)[1];
      require(atomic_max(host[0], load_now(table(0, 1))) > 0, "{}", x.size(), 1.5f, &x, -1);
      event{}.record(s);
      launch_scope scope(s);
      launch(counted, {over(1), cluster(2), cooperative(), shared_opt_in(), cudaLaunchAttribute{}}, x.size());
      s.synchronize(std::chrono::milliseconds(1));
      synchronize(s, std::chrono::steady_clock::now());
      synchronize(0);
      CUGUARD_LAUNCH_ON(nullptr, counted(1));
      capture recording(s);
      graph_exec(recording.end()).set_kernel(nullptr, counted, {over(1)}, 1);
      sliced_job(9, std::chrono::seconds(1)).run(s, [](std::size_t, std::size_t) {});
      (void)fresh_process().run(work, "", 1).value();
      const auto made = owned::cudaEventCreate();
      if (!CUGUARD_TRY(cudaEventQuery(made)) || checked::cudaEventQuery(made) != cudaSuccess) checked::cudaMemset(x.data(), 0, 4);
      CUGUARD_CHECK_ALLOW(any_of(cudaErrorNotReady, cudaErrorTimeout), cudaStreamQuery(s))`;
    const pedantic = ['-Wpedantic', '-Wshadow', '-Wconversion', '-Wsign-conversion', '-Wold-style-cast', '-Wcast-qual'];
    expect(host(unit(twins), standard, ...STRICT, ...pedantic)).toMatchObject(CLEAN);
  });

  // Each misuse would otherwise spend most of its time on the same headers.
  const withHeaders = precompiled(headers);

  test.for([
    ['launch(kernel, {256, 4}, x, nullptr)', 'say what each number is'],
    ['launch(kernel, {dim3(256), dim3(4)}, x, nullptr)', 'say what each number is'],
    ['launch(kernel, {grid(4), block(256), 1024}, x, nullptr)', 'say what each number is'],
    ['launch(kernel, {grid(4), grid(256)}, x, nullptr)', 'needs one cuguard::grid'],
    ['launch(kernel, {grid(4), over(9), block(1)}, x, nullptr)', 'needs one cuguard::grid'],
    ['launch(kernel, {grid(4)}, x, nullptr)', 'needs a cuguard::block'],
    ['launch(kernel, {over(4), s, s}, x, nullptr)', 'each part of its configuration once'],
    ['grid blocks(block(256))', 'no matching function'],
    ['grid blocks(1000 / 256.0)', 'no matching function'],
    ['launch(kernel, {over(4)}, x)', 'too few arguments'],
    ['launch(kernel, {over(4)}, fixed, nullptr)', 'could not convert'],
    ['CUGUARD_CHECK(0)', 'takes a call that returns cudaError_t'],
    ['CUGUARD_CHECK(cudaFree(nullptr) == cudaSuccess)', 'takes a call that returns cudaError_t'],
    ['CUGUARD_CHECK(cuInit(0))', 'whose header in <cuguard/api/> is included'],
    ['(void)CUGUARD_TRY(cudaMemcpyDefault)', 'takes a call that returns cudaError_t'],
    ['CUGUARD_CHECK_ALLOW(CUDA_ERROR_NOT_READY, cudaFree(nullptr))', 'of the type that the call returns'],
    ['if (checked::cudaFree(nullptr) != cudaSuccess) return', 'void'],
    ['checked::cudaMemset(nullptr, 0)', 'too few arguments'],
    ['auto first = owned::cudaEventCreate(), second = first', 'deleted function'],
    ['cudaEvent_t dangling = owned::cudaEventCreate()', 'deleted function'],
    ['x.copy_from(std::vector<double>(4))', 'same element type'],
    ['x.copy_to(fixed)', 'destination of a copy is const'],
    ['x.view()[0.5]', 'operator[]'],
    ['std::vector<float> host; launch(kernel, {over(4)}, host, nullptr)', 'could not convert'],
    ['span<const float> dangling{std::vector<float>(4)}', 'no matching function'],
    ['struct more : float2 { float z; }* derived = nullptr; span<float2> sliced(derived, 3)', 'no matching function'],
    ['span<float> writable = fixed.view()', 'conversion from'],
    ['span2d<float> matrix(x, 2, 2, 512)', 'no matching function'],
    ['x.copy_from(span2d<float>(x, 2, 2))', 'a view with a pitch'],
    ['view_as<double3>(span<float4>())', 'a multiple of the element'],
    ['short small; atomic_add(small, 1)', 'a number of 4 or 8 bytes'],
    ['require(true, "", 1, 2, 3, 4, 5)', 'at most four values'],
    ['require(true, "", std::string())', 'numbers, enumerations and pointers'],
    ['device_buffer<std::string> strings(1)', 'must be plain data'],
    ['span<const float> dangling = device_buffer<float>(1)', 'deleted function'],
    ['cudaStream_t dangling = stream()', 'deleted function'],
    ['launch(counted, {over(4)}, 2.5)', 'could not convert'],
    ['launch(of_a_byte, {over(4)}, 2.9)', 'could not convert'],
    ['launch(counted, {over(4), cluster(1), cluster(2)}, 1)', 'each part of its configuration once'],
    ['s.synchronize(100)', 'no matching function'],
    ['cudaGraph_t dangling = capture(s).end()', 'deleted function'],
    ['(void)fresh_process().run(kernel, x, nullptr)', 'and no pointers'],
    ['(void)fresh_process().run(+[](std::string_view) {}, "")', 'and no pointers'],
    ['(void)fresh_process().run(changes, 1)', "cannot change its parent's variables"],
    ['new launch_scope(s)', 'deleted function'],
  ])('%s does not compile', ([statement, message]) => {
    const { exit, stderr } = host(unit(statement, ''), ...withHeaders);
    expect(stderr).toContain(message);
    expect(exit).toBe(1);
  });
});

test.for([
  ['CUGUARD_TRY(cudaFree(nullptr))', 'unused-result'],
  ['cuguard::owned::cudaEventCreate()', 'unused-result'],
  ['cuguard::checked::cuCtxDetach(nullptr)', 'deprecated-declarations'],
])('%s gets a warning', ([statement, warning]) => {
  const source = `#include <cuguard/api/driver.hpp>\n#include <cuguard/api/runtime.hpp>\nvoid use() { ${statement}; }`;
  expect(host(source)).toMatchObject({ exit: 0, stderr: expect.stringMatching(`<stdin>:3:.*${warning}`) });
});

test('under a prefix, the plain switches apply unless the copy is given its own', () => {
  const prefixed = ['-I', generated('--prefix', 'mlk_guard', '--libraries', 'runtime')];
  const hasMode = (mode) => `#include <mlk_guard/cuguard.cuh>
    static_assert(mlk_guard::span<float>::mode == mlk_guard::guard_mode::${mode});`;
  expect(host(hasMode('off'), ...prefixed, '-DCUGUARD_GUARDS=off')).toMatchObject(CLEAN);
  expect(host(hasMode('skip'), ...prefixed, '-DCUGUARD_GUARDS=off', '-DMLK_GUARD_GUARDS=skip')).toMatchObject(CLEAN);
  expect(host(hasMode('stop'), ...prefixed, '-DCUGUARD_ON_FAILURE=ignore').stderr).toContain('must be throw, abort');
});

test('a mode of the guards that does not exist is refused', () => {
  expect(host('#include <cuguard/cuguard.cuh>', '-DCUGUARD_GUARDS=0').stderr).toContain('must be stop, skip or off');
});

test.for(['c', 'c++'])('%s refuses a policy that does not exist', (language) => {
  const args = [
    '-DCUGUARD_ON_FAILURE=ignore',
    '-fsyntax-only',
    '-I',
    include,
    '-isystem',
    toolkitInclude,
    '-x',
    language,
    '-',
  ];
  expect(run('gcc', args, { input: '#include <cuguard/check.h>' }).stderr).toContain('must be throw, abort or handler');
});

test.for([
  ['cudaFree(0)', 0],
  ['1', 1],
  ['cuInit(0)', 1],
])("in C, a check of %s without its library's header exits the compiler with %i", ([call, exit]) => {
  const input = `#include <cuda.h>\n#include <cuguard/check.h>\nvoid use(void) { CUGUARD_CHECK(${call}); }`;
  const args = [
    '-std=c99',
    '-pedantic',
    ...STRICT,
    '-fsyntax-only',
    '-I',
    include,
    '-isystem',
    toolkitInclude,
    '-xc',
    '-',
  ];
  const result = run('gcc', args, { input });
  expect(result.exit).toBe(exit);
  expect(result.stderr.includes('_Generic')).toBe(exit === 1);
});

test('a program that uses only the driver needs no cudart, and the driver names a status that is newer than our table', () => {
  const cwd = scratch({
    'main.cpp': `#include <cuguard/api/driver.hpp>
      int main() { for (int code : {998, 997}) std::puts(CUGUARD_TRY(static_cast<CUresult>(code)).error().status().name); }`,
    'driver.c': 'int cuGetErrorName(int code, const char** name) { *name = "CUDA_ERROR_NEW"; return code != 998; }',
  });
  const namesWith = (...more) => {
    succeed('gcc', ['-I', include, '-isystem', toolkitInclude, 'main.cpp', ...more, '-lstdc++'], { cwd });
    return succeed(path.join(cwd, 'a.out'), []).stdout;
  };
  expect(namesWith('driver.c')).toBe('CUDA_ERROR_NEW\nan unknown status\n');
  expect(namesWith()).toBe('an unknown status\nan unknown status\n');
});

test('a passing check adds to a hand-written if only two loads and a test', () => {
  const input = `#include <cuguard/check.hpp>
    [[noreturn]] __attribute__((cold)) void fail(cudaError_t);
    extern "C" void by_hand() { if (const cudaError_t status = cudaDeviceReset()) fail(status); }
    extern "C" void checked() { CUGUARD_CHECK(cudaDeviceReset()); }`;
  const { stdout } = succeed(
    'g++',
    ['-std=c++17', '-O2', '-S', '-I', include, '-isystem', toolkitInclude, '-xc++', '-', '-o-'],
    { input },
  );
  const hotPath = (name) => new RegExp(`^${name}:.*?\\bret\\b`, 'ms').exec(stdout)[0].match(/^\t[a-z]\w*/gm);
  const calls = (name) => hotPath(name).filter((each) => /^\t(call|bl)$/.test(each));
  expect(calls('checked')).toEqual(calls('by_hand'));
  // The test is two instructions. The compiler may also take the address of the call's text before it branches.
  expect(hotPath('checked').length).toBeLessThanOrEqual(hotPath('by_hand').length + 5);
});

// The linker keeps one copy of a symbol. If that calls a function of one policy, a file of another policy gets it too.
test('no function that files of two policies share leads to either policy', () => {
  const source = `#include <cuguard/api/runtime.hpp>
    #include <cuguard/graph.hpp>
    #include <cuguard/recovery.hpp>
    #include <chrono>
    using namespace cuguard;
    void kernel(span<int>), work(int), slice(size_t, size_t);
    void use() {
      stream s; event e; device_buffer<int> d(1); pinned_buffer<int> p(1); const auto& fixed = p; int n = p[0] + fixed[0];
      s.synchronize(); (void)s.ready(); s.wait(e); e.record(s); e.synchronize(); (void)e.ready(); (void)e.milliseconds_since(e);
      d.copy_from(p); d.copy_to(p); d.copy_from_async(p, s); d.copy_to_async(p, s); d.view()[0] = n;
      launch(kernel, {over(1)}, d); CUGUARD_LAUNCH(kernel(d)); launch_scope a, b(s); a.finish();
      CUGUARD_CHECK_ALLOW(cudaErrorNotReady, checked::cudaStreamQuery(s)); (void)owned::cudaGraphCreate(0);
      const std::chrono::seconds limit(1); s.synchronize(limit); e.synchronize(limit); synchronize(s); synchronize(s, limit);
      CUGUARD_LAUNCH_ON(s, kernel(d)); capture c(s); const graph g = c.end(); graph_exec x(g); x.launch(s); x.update(g);
      x.set_kernel(nullptr, kernel, {over(1)}, d); x.set_copy(nullptr, nullptr, nullptr, 0); sliced_job(1, limit).run(s, slice);
      span<int> one(&n, 1); span2d<int> m(d, 1, 1), raw(&n, 1, 1); span3d<int> box(d, 1, 1, 1), cube(&n, 1, 1, 1); array<int, 1> a1; array<int, 1, 1> a2; array<int, 1, 1, 1> a3;
      m.tile(0, 0, 1, 1).subspan(0, 0, 1, 1).row(0).tile(0, 1).subspan(0)[0] = box.tile(0, 0, 0, 1, 1, 1).subspan(0, 0, 0, 1, 1, 1)(0, 0, 0);
      a1[0] = a2(0, 0) = a3(0, 0, 0) = view_as<int>(m)(0, 0); require(n, ""); CUGUARD_CHECK(cudaDeviceSynchronize()); checked::cudaDeviceSynchronize();
      serve_fresh_process(); (void)fresh_process().run(work, 1);
      detail::checked_integer<int> count = n; detail::launch_named(nullptr, "", nullptr, {over(1)}, detail::named{"", count});
    }`;
  const assembly = succeed(
    'g++',
    ['-std=c++17', '-S', '-I', include, '-isystem', toolkitInclude, '-xc++', '-', '-o-'],
    { input: source, maxBuffer: 2 ** 26 },
  ).stdout;
  const functions = [...assembly.matchAll(/^(_Z\w+):\n\.LFB(.*?)\.cfi_endproc/gms)].filter(
    ([, name]) => name !== '_Z3usev',
  );
  const failing = functions.filter(([, , body]) => /call\s+\w*B6throws/.test(body)).map(([, name]) => name);
  expect(failing.length).toBeGreaterThan(30);
  expect(failing.filter((name) => !name.includes('B6throws'))).toEqual([]);
});

test("a program's own short global names do not collide with what the headers include", () => {
  expect(host('#include <cuguard/cuguard.cuh>\nint read, link, pause, sync, grid, span, error;')).toMatchObject(CLEAN);
});
