import assert from 'node:assert/strict';
import { test } from 'node:test';
import { isLackOfGpu } from '../src/gpu.js';
import { RefusedLaunchError, kernels, rowSums, saxpy } from '../src/index.js';

const ramp = (length: number) => Float32Array.from({ length }, (_, index) => index % 1000);

const skip = await saxpy(0, ramp(0), ramp(0)).then(
  () => false,
  (error: unknown) => isLackOfGpu(error) && String(error).split('\n')[0],
);

test('saxpy matches JavaScript, and leaves its arguments alone', { skip }, async () => {
  for (const length of [0, 1, 255, 256, 257, 100_003]) {
    const [x, y] = [ramp(length), ramp(length)];
    const expected = x.map((value) => 3 * value);
    assert.deepEqual(await saxpy(2, x, y), expected);
    assert.deepEqual(y, ramp(length));
  }
});

test('rowSums adds up each row', { skip }, async () => {
  assert.deepEqual(await rowSums({ data: ramp(6), rows: 2, columns: 3 }), Float32Array.of(3, 12));
});

test('a refused launch rejects with its numbers, and the GPU still works', { skip }, async () => {
  await assert.rejects(
    kernels.saxpy({ grid: 1, block: 2048 }, 2, ramp(4), ramp(4)),
    (error) => error instanceof RefusedLaunchError && !error.fatal && error.facts.value === '2048',
  );
  assert.deepEqual(await saxpy(2, ramp(2), ramp(2)), Float32Array.of(0, 3));
});

test('an array of another type is refused', async () => {
  // @ts-expect-error The kernel takes floats.
  await assert.rejects(saxpy(2, new Float64Array(4), ramp(4)), /x of kernel saxpy must be Float32Array/);
});
