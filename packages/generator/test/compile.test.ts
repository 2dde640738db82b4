// What the generated headers must, and must not, let a compiler accept.
import { readFileSync, readdirSync } from 'node:fs';
import path from 'node:path';
import { findToolkit, readCatalog } from '@cuguard/catalog';
import { applyPlan, packageRoot } from '@cuguard/core';
import { run, scratch, succeed } from '@cuguard/tools/testing';
import { describe, expect, test } from 'vitest';
import { planHeaders, renderHeaders } from '../src/index.ts';

const headers = renderHeaders(await readCatalog(findToolkit()));
const include = scratch();
applyPlan(planHeaders(include, headers));

const STRICT = ['-Wall', '-Wextra', '-Werror'];
const cudaInclude = path.dirname(
  /"(.*cuda_runtime_api\.h)"/.exec(
    succeed('nvcc', ['-E', '-x', 'c', '-include', 'cuda_runtime_api.h', '/dev/null']).stdout,
  )[1],
);

function host(source, ...flags) {
  const args = ['-std=c++17', '-fsyntax-only', '-I', include, '-isystem', cudaInclude, ...flags, '-x', 'c++', '-'];
  return run('g++', args, { input: source });
}

function nvcc(source, ...flags) {
  const args = ['-std=c++17', '-I', include, '-Werror=all-warnings', `-Xcompiler=${STRICT}`, ...flags, 'unit.cu'];
  return run('nvcc', args, { cwd: scratch({ 'unit.cu': source }) });
}

const CLEAN = { exit: 0, stderr: '' };

test.for(headers.map((file) => file.path).filter((file) => /\.(hpp|cuh)$/.test(file)))('%s stands alone', (file) => {
  expect(host(`#include <${file}>`, ...STRICT)).toMatchObject(CLEAN);
});

describe('misuse', () => {
  const unit = (statement) => `#include <cuguard/cuguard.cuh>
    #include <vector>
    using namespace cuguard;
    void kernel(span<float>, int*);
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
      event{}.record(s);
      launch_scope scope(s);
      CUGUARD_CHECK_ALLOW(any_of(cudaErrorNotReady, cudaErrorTimeout), cudaStreamQuery(s))`;
    const pedantic = ['-Wpedantic', '-Wshadow', '-Wconversion', '-Wsign-conversion', '-Wold-style-cast', '-Wcast-qual'];
    expect(host(unit(twins), standard, ...STRICT, ...pedantic)).toMatchObject(CLEAN);
  });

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
    ['x.copy_from(std::vector<double>(4))', 'same element type'],
    ['x.copy_to(fixed)', 'destination of a copy is const'],
    ['x.view()[0.5]', 'operator[]'],
    ['device_buffer<std::string> strings(1)', 'must be plain data'],
    ['span<const float> dangling = device_buffer<float>(1)', 'deleted function'],
    ['cudaStream_t dangling = stream()', 'deleted function'],
    ['new launch_scope(s)', 'deleted function'],
  ])('%s does not compile', ([statement, message]) => {
    const { exit, stderr } = host(unit(statement));
    expect(stderr).toContain(message);
    expect(exit).toBe(1);
  });
});

test("a program's own short global names do not collide with what the headers include", () => {
  expect(host('#include <cuguard/cuguard.cuh>\nint read, link, pause, sync, grid, span, error;')).toMatchObject(CLEAN);
});

describe('device code', () => {
  function ptxOf(source) {
    const ptx = path.join(scratch(), 'unit.ptx');
    expect(nvcc(`#include <cuguard/cuguard.cuh>\n${source}`, '-ptx', '-o', ptx)).toMatchObject(CLEAN);
    return readFileSync(ptx, 'utf8');
  }

  test('a loop bounded by its own view keeps no guard, and a shifted index keeps one', () => {
    const kernel = (index) => `__global__ void twice(cuguard::span<float> x) {
      for (auto i : cuguard::grid_stride(x.size())) x[${index}] *= 2; }`;
    const bounded = ptxOf(kernel('i'));
    expect(bounded).toContain('st.global');
    expect(bounded).not.toContain('call');
    expect(ptxOf(kernel('i + 1'))).toContain('trap;');
  });

  test("each guard holds its caller's file and line, whatever the type of the index", () => {
    const types = ['int', 'unsigned', 'long', 'size_t', 'long long', 'unsigned long long', 'short', 'char', 'colour'];
    const ptx = ptxOf(`enum colour { red };
      template <class T> __device__ void set(cuguard::span<T> x, const T* at) {
      #line 7000 "user.cu"
      ${types.map((type, i) => `x[static_cast<${type}>(at[${i}])] = 1;`).join('\n')} }
      __global__ void kernel(cuguard::span<long> x, const long* at) { set(x, at); }`);
    const strings = [...ptx.matchAll(/\$str\S* = \{(.*?)\}/g)].map(([, bytes]) =>
      Buffer.from(bytes.split(',')).toString(),
    );
    expect(strings.join()).toContain('user.cu');
    expect(strings.join()).not.toContain('.hpp');
    for (const i of types.keys()) expect(ptx).toContain(`, ${7000 + i};`);
  });
});

describe('code in the docs', () => {
  const pages = ['README.md', ...readdirSync(path.join(packageRoot, 'docs')).map((page) => `docs/${page}`)];
  const blocks = pages.flatMap((page) =>
    [...readFileSync(path.join(packageRoot, page), 'utf8').matchAll(/^```cpp\n(.*?)^```/gms)].map(([, code]) => [
      page,
      code,
    ]),
  );

  test.for(blocks)('block %# compiles, from %s', ([, code]) => {
    expect(nvcc(code, '-c')).toMatchObject(CLEAN);
  });
});
