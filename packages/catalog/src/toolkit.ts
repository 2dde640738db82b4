import { devNull } from 'node:os';
import path from 'node:path';
import { ToolError, captureOutput, findProgram } from '@cuguard/core';

export const OLDEST_CUDA = '12.0';
export const OLDEST_CMAKE = '3.24';

/** Any of these shows a running driver: the usual one, WSL's, or Jetson's. */
export const DRIVER_FILES = ['/dev/nvidiactl', '/proc/driver/nvidia/version', '/dev/dxg', '/dev/nvmap'];

export interface Toolkit {
  /** It may be a wrapper script, so its path says nothing about where the headers are. */
  nvcc: string;
}

/** The compiler in an environment variable, which may go on to give arguments. Fails if it names no program. */
function compilerIn(variable: string): string | undefined {
  const value = process.env[variable];
  if (!value) return undefined;
  const compiler = [value, value.replace(/\s+-.*/, ''), value.replace(/\s.*/, '')].map(findProgram).find(Boolean);
  if (!compiler) throw new ToolError(`${variable} names ${value}, which is not a program`);
  return compiler;
}

function installedNvcc(): string | undefined {
  const { CUDA_PATH } = process.env;
  return findProgram('nvcc') ?? (CUDA_PATH ? findProgram(path.resolve(CUDA_PATH, 'bin/nvcc')) : undefined);
}

/** The toolkit that CMake would use: CUDACXX, then PATH, then CUDA_PATH. */
export function findToolkit(): Toolkit {
  const nvcc = compilerIn('CUDACXX') ?? installedNvcc();
  if (!nvcc) throw new ToolError(whyNoToolkit());
  return { nvcc };
}

/** Why CMake would have no nvcc to try, and the remedy, as sentences. Undefined if it would have one. */
export function whyNoToolkit(): string | undefined {
  if (process.env.CUDACXX || installedNvcc()) return undefined;
  const usual = findProgram('/usr/local/cuda/bin/nvcc');
  return (
    'The CUDA compiler nvcc is not on PATH. ' +
    (usual
      ? `There is one in ${path.dirname(usual)}: to build for a GPU, add that folder to PATH.`
      : `To build for a GPU, install the CUDA toolkit (${OLDEST_CUDA} or later), or set CUDACXX to the path of nvcc.`)
  );
}

/** Fails unless CMake would find a C++ compiler. */
export function requireCxxCompiler(): void {
  if (compilerIn('CXX') ?? findCxxName()) return;
  throw new ToolError('there is no C++ compiler on PATH. Install g++ or clang++, or name a compiler in CXX.');
}

/** The first of the usual names for a C++ compiler that is on PATH. */
export function findCxxName(): string | undefined {
  return ['c++', 'g++', 'clang++'].find((name) => findProgram(name));
}

/** Fails unless nvcc finds a host C++ compiler that it supports. */
export function requireHostCompiler({ nvcc }: Toolkit): void {
  const host = process.env.CUDAHOSTCXX;
  captureOutput(
    { program: nvcc, args: [...(host ? ['-ccbin', host] : []), '-E', '-x', 'cu', devNull] },
    'use a host C++ compiler. Install g++, or name a compiler in CUDAHOSTCXX',
  );
}
