import { devNull } from 'node:os';
import path from 'node:path';
import { ToolError, captureOutput, findProgram } from '@cuguard/core';

export interface Toolkit {
  /** It may be a wrapper script, so its path says nothing about where the headers are. */
  nvcc: string;
}

function requireNvcc(candidate: string, problem: string): Toolkit {
  const nvcc = findProgram(candidate);
  if (!nvcc) throw new ToolError(problem);
  return { nvcc };
}

/** The toolkit that CMake would use: CUDACXX, then PATH, then CUDA_PATH. */
export function findToolkit(): Toolkit {
  const { CUDACXX, CUDA_PATH } = process.env;
  if (CUDACXX) {
    const withoutFlags = CUDACXX.replace(/\s+-.*/, '');
    return requireNvcc(findProgram(CUDACXX) ?? withoutFlags, `CUDACXX names ${CUDACXX}, which is not a program`);
  }
  const nvcc = findProgram('nvcc') ?? (CUDA_PATH ? findProgram(path.resolve(CUDA_PATH, 'bin/nvcc')) : undefined);
  if (nvcc) return { nvcc };
  const usual = findProgram('/usr/local/cuda/bin/nvcc');
  throw new ToolError(
    'the CUDA compiler nvcc is not on PATH. ' +
      (usual
        ? `There is one in ${path.dirname(usual)}: add that folder to PATH.`
        : 'Install the CUDA toolkit (12.0 or later), or set CUDACXX to the path of nvcc.'),
  );
}

/** Fails unless nvcc finds a host C++ compiler that it supports. */
export function requireHostCompiler({ nvcc }: Toolkit): void {
  const host = process.env.CUDAHOSTCXX;
  captureOutput(
    { program: nvcc, args: [...(host ? ['-ccbin', host] : []), '-E', '-x', 'cu', devNull] },
    'use a host C++ compiler. Install g++, or name a compiler in CUDAHOSTCXX',
  );
}
