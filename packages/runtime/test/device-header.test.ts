// device.cuh, which gives kernels the views without the host library.
import { existsSync, readdirSync } from 'node:fs';
import path from 'node:path';
import { runtimePath } from '@cuguard/core';
import { generated, run, scratch, skipOrFail, succeed, toolkits } from '@cuguard/tools/testing';
import { describe, expect, test } from 'vitest';
import { STRICT, gxx } from './support.ts';

const KERNEL = `#include <cuguard/device.cuh>
  using namespace cuguard;
  extern "C" __global__ void all(span<float> x, span2d<const float> m, span3d<int, guard_mode::skip> b, float* raw, int n) {
    __shared__ array<float, 4, 8> tile;
    tile(n, threadIdx.x) = m.tile(0, 0, 4, 4)(n, 1) + span2d<float>(raw, n, 4, pitch_elements(8))(1, 1);
    CUGUARD_UNROLL
    for (auto i : grid_stride(x.size())) x[i + 1] = load_now(span3d<float>(raw, n, 4, 2)(i, 1, n));
    atomic_add(b(n, 1, 2), 1);
    atomic_max(x[0], dynamic_shared<float>()[n] + dynamic_shared<float>(4, n)[0] + tile(0, 0));
    require(n > 0, "{n} {}", n, view_as<packet<float>>(x)[n][1]);
const ptr<float> p = ptr(raw, n) + n;
    atomicAdd(p, *p + ptr_cast<float4>(p)->x + load_read_only(*m.address(n, 0, 2, 2)) + *x.address(n, 2));
#line 7000
    x.subspan(1)[0] = span(raw, 4)[n];
  }`;

const include = generated('--libraries', 'runtime');

test('it brings no host library with it', () => {
  const cwd = scratch({ 'kernel.cu': KERNEL });
  const flags = ['-std=c++17', '-I', include, '-Werror=all-warnings', `-Xcompiler=${STRICT}`];
  succeed('nvcc', [...flags, '-MD', '-MF', 'kernel.d', '-c', 'kernel.cu'], { cwd });
  const read = succeed('cat', ['kernel.d'], { cwd }).stdout;
  expect(read).toContain('device.cuh');
  expect(read).not.toMatch(/check\.hpp|\/stdexcept|\/string /);
  expect(succeed('nm', ['-C', '--undefined-only', 'kernel.o'], { cwd }).stdout).not.toContain('cuguard');
});

describe('a bad index on the host', () => {
  function runWith(index, later = '') {
    const source = `#include <cuguard/device.cuh>
      int at(int index) { int values[4] = {}; return cuguard::span<int>(values)[index]; }
      ${later}
      int main() { try { return at(${index}); } catch (...) { return 7; } }`;
    const cwd = scratch({ 'main.cpp': source });
    expect(gxx([...STRICT, '-DCUGUARD_CPU', '-pthread', 'main.cpp'], { cwd })).toMatchObject({ exit: 0, stderr: '' });
    return run('./a.out', [], { cwd });
  }

  test('fails an assertion that has its line, and a good one passes', () => {
    const assertion = /main.cpp:2: at: Assertion `cuguard: out-of-bounds access: index -1, size 4' failed/;
    expect(runWith(-1)).toMatchObject({ exit: 'SIGABRT', stderr: expect.stringMatching(assertion) });
    expect(runWith(3)).toMatchObject({ exit: 0, output: '' });
  });

  test('throws if the file includes cuguard.cuh too, even further down', () => {
    expect(runWith(4, '#include <cuguard/cuguard.cuh>')).toMatchObject({ exit: 7, output: '' });
  });
});

test.for(toolkits())(
  'NVRTC $release compiles it, and a guard holds its line',
  ({ release, include: headers }, context) => {
    const folder = path.join(headers, '../lib');
    const library = existsSync(folder) && readdirSync(folder).find((file) => /^libnvrtc\.so\.\d+$/.test(file));
    skipOrFail(context, library ? '' : 'this toolkit has no NVRTC; see tools/install-cuda');
    const compiler = path.join(scratch(), 'nvrtc');
    const linked = [path.join(folder, library), `-Wl,-rpath,${folder}`];
    succeed('g++', ['-I', headers, runtimePath('test/nvrtc.cpp'), ...linked, '-o', compiler]);

    // The program's own macros must outlive the header there too.
    const input = `#define check 1\n${KERNEL}\nstatic_assert(check == 1);`;
    const flags = [`-I${include}`, `-I${headers}`, `-I${headers}/cccl`];
    expect(run(compiler, flags, { input: '#include <cuguard/cuguard.cuh>' }).stderr).toContain(
      'Include <cuguard/device.cuh>',
    );
    if (Number(release) < 12.9) {
      expect(run(compiler, flags, { input }).stderr).toContain('give NVRTC --std=c++20');
      flags.push('--std=c++20');
    }
    const { exit, stdout, stderr } = run(compiler, flags, { input });
    expect({ exit, stderr }).toEqual({ exit: 0, stderr: '' });
    expect(stdout).toContain('__assertfail');
    expect(stdout).toMatch(/, 7000;/);
  },
);
