import { isLackOfGpu } from './gpu.js';
import { CudaError, saxpy } from './index.js';

const count = 1_000_000;
try {
  const result = await saxpy(2, new Float32Array(count).fill(3), new Float32Array(count).fill(1));
  const right = result.filter((value) => value === 7).length;
  console.log(`2 * 3 + 1 = ${String(result[0])}: ${right} of ${count} elements are right`);
  process.exitCode = right === count ? 0 : 1;
} catch (error) {
  if (!(error instanceof CudaError)) throw error;
  console.error(`${error.name}: ${error.message}`);
  process.exitCode = isLackOfGpu(error) ? 77 : 1;
}
