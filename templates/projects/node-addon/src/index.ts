import { createRequire } from 'node:module';
import { type Matrix, bindKernels } from '../generated/cuguard/node/index.js';

export * from '../generated/cuguard/node/index.js';

function loadAddon(): unknown {
  try {
    return createRequire(import.meta.url)('#addon'); // see "imports" in package.json
  } catch (cause) {
    if ((cause as NodeJS.ErrnoException).code !== 'MODULE_NOT_FOUND') throw cause;
    const remedy = 'Run `npm run build`. After `npm run build:cpu`, use the other scripts that end in ":cpu".';
    throw new Error(`The addon is not built. ${remedy}`, { cause });
  }
}

/** The kernels as they are. */
export const kernels = bindKernels(loadAddon());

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
