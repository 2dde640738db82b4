// Tells the user's own code from that of libraries, by where it is installed and what it is called.
import path from 'node:path';
import type { HostFrame } from './format.ts';

/** Python's packages and its standard library, and the code that PyTorch and Triton write as they run. */
const PYTHON_LIBRARY = /\/(?:site|dist)-packages\/|\/lib(?:64)?\/python3\.\d+t?\/|\/torchinductor_|\/\.triton\//;
const GENERATED_PYTHON = /^<(?:frozen |eval_with_key|decorator-gen)/;

const SYSTEM_FOLDER = /^\/(?:usr\/)?lib(?:64)?\//;
const LIBRARY_MODULE =
  /^(?:python[\d.t]*$|__triton_launcher\.|lib(?:cuda|cudart|cublas\w*|cudnn\w*|cufft\w*|curand|cusolver\w*|cusparse\w*|cutensor\w*|nccl|npp\w*|nv\w+|torch(?:_cpu|_cuda|_python)?|c10(?:_cuda)?|python[\d.t]+|ffi|stdc\+\+|gomp)\.so)/;

/** The compiler's and the toolkit's headers, and the stubs that nvcc writes. */
const LIBRARY_SOURCE =
  /^\/usr\/include\/|\/include\/c\+\+\/|\/targets\/[^/]+\/include\/|\/(?:crt|cccl|thrust|cub|cutlass|ATen|c10)\/.*\.(?:h|hpp|cuh|inl)$|\/cuda_runtime(?:_api)?\.h$|\.stub\.c$/;

const LIBRARY_NAME =
  /^(?:(?:std|thrust|cub|cuda|cutlass|at|c10|torch|cudnn\w*|cublas\w*|xla|stream_executor)::|\w+::v\d+_\d+_\d+::|_*(?:lib)?cudart|_*cuda[A-Z]|__(?:wrapper__)?device_stub_|nccl[A-Z]|_start$)/;

export const isLibraryName = (name: string) => LIBRARY_NAME.test(name);

export const isOwnPython = (file: string) => !PYTHON_LIBRARY.test(file) && !GENERATED_PYTHON.test(file);

export const isOwnModule = (module: string) =>
  module !== '' &&
  !PYTHON_LIBRARY.test(module) &&
  !SYSTEM_FOLDER.test(module) &&
  !LIBRARY_MODULE.test(path.basename(module));

/** For a frame in one of the user's modules. */
export function isOwnNative(name: string | null, file: string | null): boolean {
  if (file === null) return name === null || !isLibraryName(name);
  return !LIBRARY_SOURCE.test(path.normalize(file)) && !PYTHON_LIBRARY.test(file);
}

/** The module whose code called the runtime or the driver. */
const callerOf = (stack: HostFrame[]) =>
  stack.find(({ module }) => !module || !path.basename(module).startsWith('libcudart.'))?.module ?? '';

/** Whether the call to CUDA was compiled into one of the user's modules, as the kernel then was too. */
export const isLaunchedByOwnCode = (stack: HostFrame[]) => isOwnModule(callerOf(stack));

/**
 * Whether a kernel was looked up to ask about it, as NCCL asks about each of its own to learn which this GPU can run.
 * The stack does not show what NVIDIA's and PyTorch's libraries want with a kernel, but they check their launches.
 */
export const isLookupWithoutLaunch = (stack: HostFrame[]) =>
  LIBRARY_MODULE.test(path.basename(callerOf(stack))) ||
  stack.some((frame) => /^cuda(?:Func|Occupancy|GetFuncBySymbol|GetKernel)/.test(frame.function ?? ''));
