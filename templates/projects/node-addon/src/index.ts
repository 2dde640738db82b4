import { createRequire } from 'node:module';
import { type Matrix, bindKernels } from '../generated/cuguard/node/index.js';

export * from '../generated/cuguard/node/index.js';

/** The kernels as they are. "#addon" is in package.json. */
export const kernels = bindKernels(createRequire(import.meta.url)('#addon'));

/** a * x + y. */
export async function saxpy(a: number, x: Float32Array, y: Float32Array): Promise<Float32Array> {
  if (x.length !== y.length) throw new RangeError(`x has ${x.length} elements, and y has ${y.length}`);
  const results = await kernels.saxpy({ over: y.length }, a, x, y);
  return results.y;
}

export async function rowSums(matrix: Matrix<Float32Array>): Promise<Float32Array> {
  const { sums } = await kernels.row_sums({ over: matrix.rows }, matrix, new Float32Array(matrix.rows));
  return sums;
}
