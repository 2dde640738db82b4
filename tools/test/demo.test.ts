import path from 'node:path';
import { packageRoot } from '@cuguard/core';
import { needGpu, scratch, succeed } from '@cuguard/tools/testing';
import { expect, test } from 'vitest';

const demo = (env) =>
  succeed(process.execPath, ['--import', 'tsx', path.join(packageRoot, 'tools/src/demo.ts')], {
    cwd: packageRoot,
    env: { TMPDIR: scratch(), ...env },
  }).stdout;

test('with no GPU, the demo builds, and says that nothing ran', () => {
  const output = demo({ CUDA_VISIBLE_DEVICES: '-1', CUGUARD_REQUIRE_GPU: '', CUDAARCHS: '75' });
  expect(output).toMatch(/\[1\/3\].*\[2\/3\].*\[3\/3\].*nothing was computed.*the bug was not caught/s);
  expect(output).not.toContain('Caught.');
});

test('on a GPU, the demo computes its result, then catches the planted bug', (context) => {
  needGpu(context);
  expect(demo()).toMatch(/1000000 of 1000000 .*kernel saxpy_kernel\n {2}index 1000000, size 1000000.*Caught\./s);
});
