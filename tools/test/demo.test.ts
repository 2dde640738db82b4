import path from 'node:path';
import { packageRoot } from '@cuguard/core';
import { needGpu, onlyPrograms, scratch, succeed } from '@cuguard/tools/testing';
import { expect, test } from 'vitest';

const demo = (env) =>
  succeed(process.execPath, ['--import', 'tsx', path.join(packageRoot, 'tools/src/demo.ts')], {
    cwd: packageRoot,
    env: { TMPDIR: scratch(), ...env },
  }).stdout;

test('with no toolkit, the demo computes its result and catches the planted bug on the CPU backend', () => {
  const tools = onlyPrograms('cmake', 'make', 'sh', 'c++', 'as', 'ld', 'ar', 'ranlib', 'uname');
  const unoptimised = scratch({ 'flags.cmake': 'set(CMAKE_CXX_FLAGS_RELWITHDEBINFO "" CACHE STRING "")' }); // to save time
  const output = demo({
    ...tools,
    CMAKE_TOOLCHAIN_FILE: path.join(unoptimised, 'flags.cmake'),
    CXX: '',
    CMAKE_GENERATOR: 'Unix Makefiles',
    CUGUARD_REQUIRE_GPU: '',
  });
  expect(output).toMatch(/nvcc is not on PATH.*\[1\/3\].*\[2\/3\].*\[3\/3\].*on the CPU backend: 1000000 of 1000000 /s);
  expect(output).toMatch(/kernel saxpy_kernel\n {2}index 1000000, size 1000000.*Caught, on the CPU backend/s);
  expect(output).not.toContain('--preset default');
});

test('on a GPU, the demo computes its result, then catches the planted bug', (context) => {
  needGpu(context);
  expect(demo()).toMatch(
    /on the GPU: 1000000 of 1000000 .*kernel saxpy_kernel\n {2}index 1000000, size 1000000.*Caught\./s,
  );
});
