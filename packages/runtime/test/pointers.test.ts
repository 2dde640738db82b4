// What ptr and restrict_ptr compile to, and what they refuse. examples/faults/pointers runs them.
import { runtimePath } from '@cuguard/core';
import { run, scratch, toolkits } from '@cuguard/tools/testing';
import { expect, test } from 'vitest';
import { compileToPtx } from './ptx.ts';

function diagnose(source, ...flags) {
  const cwd = scratch({ 'unit.cu': `#include <cuguard/device.cuh>\nusing namespace cuguard;\n#line 1\n${source}` });
  return run('nvcc', ['-std=c++17', '-I', runtimePath('include'), ...flags, '-c', 'unit.cu'], { cwd });
}

test.for(toolkits())("with CUDA $release, each access holds its caller's file and line", ({ nvcc }) => {
  const lines = [
    'p[i] = 1;',
    'p[short(i)] = 1;',
    '*p = 1;',
    '*p++ = 1;',
    '*out = r[i] + *r;',
    '*out = (pairs + i)->x;',
    '*out = (++pairs)->x;',
    '*out = ptr_cast<float4>(bytes)->w;',
    '*out = ptr_cast<float4>(p + i)[1].w;',
    '*out = ptr(out, i)[3];',
    '*out = p.address(i, 4)[3];',
    '*out = x.address(i, 4)[3];',
    '*out = m.address(i, 0, 4, 4)[3];',
    '*out = __ldg(r + i);',
    '__stcs(p + i, 1);',
    'atomicAdd(p + i, 1);',
    'atomicCAS_block(ptr_cast<int>(p), 0, i);',
  ];
  const parameters = `ptr<T> p, restrict_ptr<const T> r, ptr<float2> pairs, ptr<const void> bytes,
    span<T> x, span2d<T> m, int i, T* out`;
  const { all } = compileToPtx(
    `${lines.map((line, n) => `template <class T> __global__ void k${n}(${parameters}) {\n#line ${7000 + n} "user.cu"\n${line} }`).join('\n')}
    void* const* instances() { static void* all[] = {${lines.map((_, n) => `(void*)k${n}<float>`)}}; return all; }`,
    ['-arch=sm_75'],
    nvcc,
  );
  const strings = [...all.matchAll(/\] = \{([\d, ]+)\}/g)].map(([, bytes]) => Buffer.from(bytes.split(',')).toString());
  expect(strings.join()).toContain('user.cu');
  expect(strings.join()).not.toMatch(/\.hpp|\.cuh/);
  expect(lines.filter((_, n) => !all.includes(`, ${7000 + n};`))).toEqual([]);
});

test('steps, casts and comparisons have no guard, and an access has one', () => {
  const steps = 'auto q = ptr_cast<float4>(p + n) - 1; q += 2; --q; *out = q && q != nullptr && p < p + n;';
  const { kernel } = compileToPtx(`
    extern "C" __global__ void steps(ptr<float> p, int n, int* out) { ${steps} }
    extern "C" __global__ void reads(ptr<float> p, int n, int* out) { ${steps} *out += q->x; }`);
  expect([kernel('steps'), kernel('reads')].map((code) => code.match(/fail_access/g)?.length ?? 0)).toEqual([0, 1]);
});

test.for(['stop', 'off'])('with guards %s, restrict_ptr reads as __restrict__ does, and ptr does not', (mode) => {
  const types = ['char', 'short', 'float', 'double', 'float4'];
  const copy = (name, input, output) =>
    `extern "C" __global__ void ${name}(${input} x, ${output} y) { y[0] = x[threadIdx.x]; y[9] = *(x + 9); }`;
  const { kernel } = compileToPtx(
    types
      .flatMap((type) => [
        copy(`raw_${type}_`, `const ${type}* __restrict__`, `${type}* __restrict__`),
        copy(`restricted_${type}_`, `restrict_ptr<const ${type}>`, `restrict_ptr<${type}>`),
        copy(`plain_${type}_`, `ptr<const ${type}>`, `ptr<${type}>`),
      ])
      .join('\n'),
    [`-DCUGUARD_GUARDS=${mode}`],
  );
  // Each load's kind and width, without the type of its register.
  const loads = (name) =>
    kernel(name)
      .match(/ld\.global\S*/g)
      .map((load) => load.replace(/\.[bfsu](?=\d)/, '.'));
  for (const type of types) {
    expect(loads(`raw_${type}_`)).toEqual(Array(2).fill(expect.stringContaining('.nc')));
    expect(loads(`restricted_${type}_`)).toEqual(loads(`raw_${type}_`));
    expect(loads(`plain_${type}_`).join()).not.toContain('.nc');
  }
});

// This has to be an error. Some of CCCL's headers turn warnings off for the code that follows them.
test('a ptr does not become a plain pointer by itself', () => {
  const { output } = diagnose(`__device__ void helper(const float*) {}
    __global__ void kernel(ptr<float> p) {
      float* row = p + 4;
      helper(p);
      *(float4*)p = {};
      auto checked = p + 4;
      helper(checked.data()), helper(row), atomicAdd(p, __ldg(checked));
    }`);
  const refused = [...output.matchAll(/failed with "a plain pointer would not be checked[^]*? at line (\d+) of unit/g)];
  expect(refused.map(([, line]) => line)).toEqual(['3', '4', '5']);
  expect(output).toContain('3 errors detected');
});

test('device code cannot make a ptr out of a plain pointer without a count', () => {
  const source = (argument) => `template <class T> __host__ __device__ T first(ptr<T> p) { return *p; }
    template <class T> __host__ __device__ T second(T* p) { return first<T>(${argument}); }
    __global__ void kernel(float* p) { *p = second(p); }`;
  const withHost = (argument) => diagnose(`#include <cuguard/cuguard.cuh>\n${source(argument)}`, '-DCUGUARD_COMPILED');
  expect(withHost('p + 1').output).toContain('a_plain_pointer_needs_a_count');
  expect(withHost('{p + 1, 1}')).toMatchObject({ exit: 0, output: '' });
});

test('each mistake gets an error that says what to write', () => {
  const { output } = diagnose(`
    __global__ void element(ptr<float> p) { ptr_cast<float4>(&p[4]); }
    __global__ void untyped(ptr<const void> p) { p + 1; }`);
  expect(output).toContain('write p + i in place of &p[i]');
  expect(output).toContain('give it a type with cuguard::ptr_cast');
  expect(diagnose('ptr<float[4]> rows;').output).toContain('point to a cuguard::array');
  expect(diagnose('ptr<float> bare(float* p) { return p; }').output).toContain(
    'include cuguard.cuh to look up the bounds',
  );
});

test('a kernel cannot make a read-only pointer out of one that it may write through', () => {
  const source = (type) => `__global__ void k(restrict_ptr<${type}> p, float* out) {
    const restrict_ptr<const float> q = p;
    *out = *ptr_cast<float>(q); }`;
  expect(diagnose(source('float')).output).toContain('only_the_host_can_make_a_restrict_ptr_to_const');
  expect(diagnose(source('const float'))).toMatchObject({ exit: 0, output: '' });
});
