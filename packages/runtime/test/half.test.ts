// __half and __nv_bfloat16, which the runtime knows without their headers.
import { runtimePath } from '@cuguard/core';
import { run, scratch, toolkits } from '@cuguard/tools/testing';
import { expect, test } from 'vitest';
import { compileToPtx } from './ptx.ts';
import { STRICT, gxx } from './support.ts';

test('on the host they round as the toolkit does, and update atomically within their own bytes', () => {
  const cwd = scratch();
  const flags = [...STRICT, '-O2', '-fsanitize=address,undefined', '-pthread'];
  expect(gxx([...flags, runtimePath('test/half.cpp')], { cwd })).toMatchObject({ exit: 0, stderr: '' });
  expect(run('setarch', ['-R', './a.out'], { cwd })).toMatchObject({ exit: 0, output: 'passed\n' });
});

// PyTorch builds its extensions with these, which take away the types' conversions and operators.
const AS_PYTORCH = ['HALF_OPERATORS', 'HALF_CONVERSIONS', 'HALF2_OPERATORS', 'BFLOAT16_CONVERSIONS'].map(
  (name) => `-D__CUDA_NO_${name}__`,
);

const TYPES = { h1: '__half', h2: '__half2', b1: '__nv_bfloat16', b2: '__nv_bfloat162' };

const KERNELS = `#include <cuda_bf16.h>
  #include <cuda_fp16.h>
  ${Object.entries(TYPES)
    .map(
      ([name, T]) => `
      __global__ void add_${name}(${T}* x, ${T} v) { x[9] = atomic_add(*x, v); }
      __global__ void swap_${name}(${T}* x, ${T} v) { x[9] = atomic_compare_exchange(*x, atomic_exchange(x[2], v), v); }
      __global__ void copy_${name}(span<const ${T}> x, span<${T}> y) {
        __shared__ array<${T}, 4, 8> tile;
        tile[0][threadIdx.x] = x[0];
        view_as<packet<${T}>>(y)[threadIdx.x] = view_as<packet<${T}>>(x)[threadIdx.x];
        y[0] = tile[0][threadIdx.y];
      }`,
    )
    .join('')}
  __global__ void order_h1(__half* x, __half v) { atomic_min(x[0], atomic_max(x[1], v)); }
  __global__ void order_b1(__nv_bfloat16* x, __nv_bfloat16 v) { atomic_min(x[0], atomic_max(x[1], v)); }`;

test.for(toolkits().flatMap(({ release, nvcc }) => ['sm_75', 'sm_90'].map((target) => ({ release, nvcc, target }))))(
  'with CUDA $release for $target, each atomic has the width of its element',
  ({ nvcc, target }) => {
    const { kernel } = compileToPtx(KERNELS, [`-arch=${target}`, ...AS_PYTORCH], nvcc);
    const atomics = (name) => [...new Set(kernel(name).match(/(?<=\batom\.(global\.)?)(?!global)[\w.]+/g))].sort();
    expect(atomics('add_h1')).toEqual(['add.noftz.f16']);
    expect(atomics('add_h2')).toEqual(['add.noftz.f16x2']);
    expect(atomics('add_b1')).toEqual([target === 'sm_90' ? 'add.noftz.bf16' : 'cas.b16']);
    expect(atomics('add_b2')).toEqual([target === 'sm_90' ? 'add.noftz.bf16x2' : 'cas.b32']);
    for (const name of ['swap_h1', 'swap_b1', 'order_h1', 'order_b1']) expect(atomics(name)).toEqual(['cas.b16']);
    for (const name of ['swap_h2', 'swap_b2']) expect(atomics(name)).toEqual(['cas.b32', 'exch.b32']);
    for (const name of Object.keys(TYPES))
      expect(kernel(`copy_${name}`), name).toMatch(/ld\.global\.(v4\.\w32|v2\.\w64)/);
  },
);
