// Says which limit a refused launch broke. A cause is given only if the numbers prove it.
import type { Triple } from '../dump/format.ts';
import { grouped } from '../wording.ts';

export interface Request {
  grid: Triple;
  block: Triple;
  shared_bytes: number;
}

/** What the driver said of the device and the kernel. packages/preload/native/limits.c has the names. */
export type Limits = Partial<Record<string, number>>;

const AXES = ['x', 'y', 'z'];

function brokenSize(part: 'grid' | 'block', sizes: Triple, limits: Limits): string | undefined {
  for (const [index, size] of sizes.entries()) {
    const [name, most = Infinity] = [`${part}.${AXES[index]}`, limits[`${part}_${AXES[index]}`]];
    if (size === 0) return `${name} is 0, and must be at least 1`;
    if (size > most) return `${name} is ${grouped(size)}, and the limit is ${grouped(most)}`;
  }
  return undefined;
}

function brokenThreads({ block }: Request, limits: Limits): string | undefined {
  const { threads: ofDevice = Infinity, kernel_threads: ofKernel = Infinity, registers = 0 } = limits;
  const threads = block[0] * block[1] * block[2];
  const has = `the block has ${grouped(threads)} threads`;
  if (threads > ofDevice) return `${has}, and the limit is ${grouped(ofDevice)}`;
  if (threads <= ofKernel) return undefined;
  const lacksRegisters = threads * registers > (limits.block_registers ?? Infinity);
  const why = lacksRegisters ? `it uses ${registers} registers a thread` : 'of its __launch_bounds__ or its registers';
  return `${has}, and this kernel can have ${grouped(ofKernel)}, because ${why}`;
}

function brokenSharedMemory({ shared_bytes: bytes }: Request, limits: Limits): string | undefined {
  const { dynamic_shared: allowed = Infinity, shared_opt_in: ofDevice = Infinity, static_shared: fixed = 0 } = limits;
  const asks = `it asks for ${grouped(bytes)} bytes of dynamic shared memory`;
  if (bytes + fixed > ofDevice) return `${asks}, and this GPU has room for ${grouped(ofDevice - fixed)}`;
  if (bytes <= allowed) return undefined;
  return `${asks}, and the kernel may have ${grouped(allowed)} until cudaFuncAttributeMaxDynamicSharedMemorySize is raised`;
}

export function brokenLimit(request: Request, limits: Limits): string | undefined {
  return (
    brokenSize('grid', request.grid, limits) ??
    brokenSize('block', request.block, limits) ??
    brokenThreads(request, limits) ??
    brokenSharedMemory(request, limits)
  );
}
