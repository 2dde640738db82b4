// The host compiler's flags for each check. packages/runtime/cmake/checks.cmake has the same for CMake.

export type Check = 'memory' | 'races';
export type Family = 'gcc' | 'clang';

export interface CheckFlags {
  /** For the user's files. */
  compile: string[];
  link: string[];
  /** For the backend's checks.ipp. */
  library: string[];
}

const ARITHMETIC = 'float-cast-overflow,shift-exponent';

/** For files with kernels. They stop at a conversion or a shift that has another result on a GPU. */
export const ARITHMETIC_FLAGS = [
  '-DCUGUARD_CPU_CHECK_ARITHMETIC',
  `-fsanitize=${ARITHMETIC}`,
  `-fsanitize-recover=${ARITHMETIC}`,
];

/** An optimiser may drop an access, or make one that the source does not have. */
const KEEP_ACCESSES = {
  gcc: ['-O1', '-fno-tree-loop-im', '-fno-builtin-memcpy', '-fno-builtin-memmove', '-fno-builtin-memset'],
  clang: ['-O1', '-mllvm=-simplifycfg-hoist-common=false', '-mllvm=-simplifycfg-sink-common=false'],
};

/** Has every access call a function of checks.ipp. */
const ADDRESS_CALLS = {
  gcc: ['--param=asan-instrumentation-with-call-threshold=0'],
  clang: ['-mllvm=-asan-instrumentation-with-call-threshold=0'],
};
const THREAD_CALLS = {
  gcc: ['--param=tsan-distinguish-volatile=1', '-Wno-tsan'],
  clang: ['-mllvm=-tsan-distinguish-volatile', '-mllvm=-tsan-instrument-read-before-write'],
};

const COPIES = ['memcpy', 'memmove', 'memset'];
const LOCKS = [
  'pthread_mutex_lock',
  'pthread_mutex_trylock',
  'pthread_mutex_unlock',
  'pthread_rwlock_unlock',
  'sem_post',
];
const C_FUNCTIONS = [...COPIES, 'memcmp', 'bcmp', 'fwrite', 'fread', 'write', ...LOCKS];
const ADDRESS_FUNCTIONS = [
  ...['load', 'store'].flatMap((kind) => ['1', '2', '4', '8', '16', 'N'].map((bytes) => `__asan_${kind}${bytes}`)),
  ...COPIES.map((name) => `__asan_${name}`),
  '__ubsan_handle_type_mismatch_v1',
  '__ubsan_handle_out_of_bounds',
];

const wrap = (names: string[]) => `-Wl,${names.map((name) => `--wrap=${name}`).join(',')}`;

export function checkFlags(check: Check | undefined, family: Family): CheckFlags {
  if (!check) return { compile: [], link: [], library: [] };
  const define = `-DCUGUARD_CPU_CHECK_${check.toUpperCase()}`;
  const common = [define, '-U_FORTIFY_SOURCE', ...KEEP_ACCESSES[family]];
  if (check === 'races') {
    return {
      compile: [...common, '-fsanitize=thread', ...THREAD_CALLS[family]],
      link: [wrap(C_FUNCTIONS)],
      library: [define],
    };
  }
  // Sorting the sections puts the shared variables together, so that the gaps between them stay empty.
  return {
    compile: [...common, '-fsanitize=address,alignment', '-fdata-sections', ...ADDRESS_CALLS[family]],
    link: ['-fsanitize=address', '-Wl,--sort-section=alignment', wrap([...C_FUNCTIONS, ...ADDRESS_FUNCTIONS])],
    library: [define, '-fdata-sections'],
  };
}

/** Tests an access against the size of its variable, where the compiler can see which variable that is. */
const KNOWN_BOUNDS = { gcc: '-fsanitize=object-size', clang: '-fsanitize=object-size,array-bounds' };

/**
 * More flags for a file whose kernels use `volatile`. Only ThreadSanitizer's instrumentation tells those accesses apart,
 * and it excludes AddressSanitizer's, so the memory check then takes the sizes of variables from the compiler.
 */
export function lockStepFlags(check: Check | undefined, family: Family): string[] {
  if (check === 'races') return [];
  const locals = check ? ['-fno-sanitize=address', KNOWN_BOUNDS[family]] : [];
  const sourceOrder = family === 'gcc' ? ['-fno-reorder-blocks'] : [];
  return [...KEEP_ACCESSES[family], ...sourceOrder, ...locals, '-fsanitize=thread', ...THREAD_CALLS[family]];
}
