import path from 'node:path';
import { captureOutput } from '@cuguard/core';

/** The folder of the headers that nvcc uses, which may be far from nvcc itself. */
export function toolkitHeaders(nvcc: string): string {
  const args = ['-E', '-x', 'c', '-include', 'cuda_runtime_api.h', '/dev/null'];
  const header = /"(.*cuda_runtime_api\.h)"/.exec(captureOutput({ program: nvcc, args }, 'find its headers'))?.[1];
  return path.dirname(header ?? '');
}
