/** The other libraries give the same few failures similar names. The first pattern that matches a name wins. */
export const ADVICE_BY_PATTERN: readonly [RegExp, string][] = [
  [
    /^NVRTC_ERROR_COMPILATION$/,
    'The source did not compile. cuguard::checked::nvrtcCompileProgram adds the log to this report.',
  ],
  [
    /^NVRTC_ERROR_INVALID_OPTION$/,
    'An option is unknown to this version of NVRTC. Check its spelling, and the architecture asked for.',
  ],
  [
    /^NVRTC_ERROR_BUILTIN_OPERATION_FAILURE$/,
    "NVRTC could not load its builtins. Put its own version's libnvrtc-builtins on the library path.",
  ],
  [/^NVML_ERROR_UNINITIALIZED$/, 'NVML has not been started, or has been shut down. Call nvmlInit first.'],
  [
    /DRIVER_NOT_LOADED$|^NVML_ERROR_LIBRARY_NOT_FOUND$/,
    'No NVIDIA driver is running here. Check nvidia-smi; a container must be given the GPU.',
  ],
  [/NO_PERMISSION$/, 'This user may not do that. Most settings of a GPU need root.'],
  [
    /GPU_IS_LOST$|RESET_REQUIRED$/,
    "The GPU no longer responds. Look for Xid messages in the system log, and tell the machine's administrator.",
  ],
  [
    /^ncclInProgress$/,
    'The work has not finished, which is no failure. Let it pass with CUGUARD_CHECK_ALLOW(ncclInProgress, call).',
  ],
  [
    /^ncclRemoteError$|^ncclTimeout$/,
    "Another rank, or the network to it, failed. Read the other ranks' reports, and abort the communicator.",
  ],
  [
    /^ncclInvalidUsage$/,
    'The ranks disagree, or calls came in the wrong order. Run with NCCL_DEBUG=WARN to see which.',
  ],
  [/^nccl(SystemError|UnhandledCudaError)$/, 'A call that NCCL made failed. Run with NCCL_DEBUG=INFO to see which.'],
  [
    /BAD_JPEG$|INCOMPLETE_BITSTREAM$/,
    'The data is not a whole JPEG image. Check the file, and the length that was passed.',
  ],
  [
    /ZERO_PIVOT$|MATRIX_SINGULAR$/,
    'The matrix is singular, or lacks a diagonal entry. Check the data, or use a method that pivots.',
  ],
  [
    /LENGTH_NOT_MULTIPLE$/,
    "The count must be even for normal values, and a multiple of a quasirandom generator's dimensions. Round it up.",
  ],
  [
    /INVALID_PLAN$|INVALID_PROGRAM$|NOT_INITIALIZED$/,
    'The handle is not usable. Check that it was created on a working GPU, and not yet destroyed.',
  ],
  [
    /ALLOC\w*_FAIL|OUT_OF_MEMORY$|ERROR_MEMORY$/,
    'There is not enough free memory. Ask for less, or free what is unused.',
  ],
  [
    /INSUFFICIENT_SIZE$|SIZE_INSUFFICIENT$|WORKSPACE$/,
    'A buffer or workspace is missing or too small. Ask the library for the size that it needs.',
  ],
  [
    /ARCH_MISMATCH$/,
    'This GPU lacks a feature that the call needs. Check the data types against its compute capability.',
  ],
  [
    /VERSION_MISMATCH$|INCOMPATIBLE_CUDA/,
    'Headers, libraries and driver are of versions that do not fit together. Check which ones are loaded.',
  ],
  [
    /NOT_SUPPORTED|NOT_IMPLEMENTED$/,
    'The library does not offer this combination of types, sizes and options here. Check its manual for those it does.',
  ],
  [
    /INVALID_(VALUE|ARGUMENT|PARAMETER|INPUT|SIZE|TYPE)$|BAD_PARAM|OUT_OF_RANGE$|InvalidArgument$/,
    'An argument is out of range. Check sizes, strides, pointers and handles.',
  ],
  [
    /EXEC\w*_FAILED|(LAUNCH|PREEXISTING)_FAILURE$|MAPPING_ERROR$|INTERNAL_?ERROR/i,
    "The cause may be earlier GPU work or a host pointer. Synchronise and check before this call to tell the library's failure from an earlier one.",
  ],
];
