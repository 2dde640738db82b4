// What the CPU backend takes from the catalog.
import type { Library } from '@cuguard/catalog';

import type { Parameter } from '@cuguard/cuda-source';

/**
 * The runtime's functions that packages/runtime/cpu defines, and that return a status. The generated headers do not
 * compile if this list has one too many or one too few.
 */
const CPU_FUNCTIONS = new Set([
  'cudaDeviceGetAttribute',
  'cudaDeviceGetDefaultMemPool',
  'cudaDeviceReset',
  'cudaDeviceSynchronize',
  'cudaDriverGetVersion',
  'cudaEventCreate',
  'cudaEventCreateWithFlags',
  'cudaEventDestroy',
  'cudaEventElapsedTime',
  'cudaEventQuery',
  'cudaEventRecord',
  'cudaEventSynchronize',
  'cudaFree',
  'cudaFreeAsync',
  'cudaFreeHost',
  'cudaFuncGetAttributes',

  'cudaFuncSetAttribute',
  'cudaGetDevice',
  'cudaGetDeviceCount',
  'cudaGetDeviceProperties',

  'cudaGetLastError',
  'cudaGetSymbolAddress',
  'cudaHostAlloc',
  'cudaHostGetDevicePointer',
  'cudaHostRegister',
  'cudaHostUnregister',

  'cudaMalloc',
  'cudaMallocAsync',
  'cudaMallocFromPoolAsync',
  'cudaMallocHost',
  'cudaMallocManaged',
  'cudaMallocPitch',
  'cudaMemGetInfo',
  'cudaMemPoolCreate',
  'cudaMemPoolDestroy',
  'cudaMemPoolSetAttribute',
  'cudaMemcpy',
  'cudaMemcpy2D',
  'cudaMemcpy2DAsync',
  'cudaMemcpyAsync',
  'cudaMemcpyFromSymbol',
  'cudaMemcpyFromSymbolAsync',
  'cudaMemcpyToSymbol',
  'cudaMemcpyToSymbolAsync',
  'cudaMemset',
  'cudaMemset2D',
  'cudaMemset2DAsync',
  'cudaMemsetAsync',
  'cudaPeekAtLastError',
  'cudaPointerGetAttributes',
  'cudaRuntimeGetVersion',
  'cudaSetDevice',
  'cudaStreamCreate',
  'cudaStreamCreateWithFlags',
  'cudaStreamCreateWithPriority',
  'cudaStreamDestroy',
  'cudaStreamQuery',
  'cudaStreamSynchronize',
  'cudaStreamWaitEvent',
]);

/** The runtime as the CPU backend has it, without the overloads that take a symbol's address. */
export function onCpu(runtime: Library): Library {
  const isGpuOnly = ({ type, name }: Parameter) => `${type}${name}` === 'const void* @symbol';
  const functions = runtime.functions
    .filter(({ name, parameters }) => CPU_FUNCTIONS.has(name) && !parameters.some(isGpuOnly))
    .map((each) => ({ ...each, nvccOnly: undefined }));
  return { ...runtime, functions };
}

/** The names of the runtime's other functions. */
export function gpuOnlyFunctions(runtime: Library): string[] {
  return [...new Set(runtime.functions.map(({ name }) => name).filter((name) => !CPU_FUNCTIONS.has(name)))];
}
