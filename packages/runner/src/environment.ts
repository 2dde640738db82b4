import type { RunFolder } from './folder.ts';

const FOLDER_VARIABLE = 'CUGUARD_RUN_FOLDER';

/** The line in the environment of each of a run's processes. */
export const markerOf = (folder: RunFolder) => `${FOLDER_VARIABLE}=${folder.path}`;

/** Without skip_abort, with which later calls succeed as if nothing had happened. */
const LIGHT_DUMP = [
  'skip_nonrelocated_elf_images',
  'skip_global_memory',
  'skip_shared_memory',
  'skip_local_memory',
  'skip_constbank_memory',
];

/** The user's own, less any settings for dumps. It marks the processes as this run's. */
export function plainEnvironment(folder: RunFolder): NodeJS.ProcessEnv {
  const kept = Object.entries(process.env).filter(([name]) => !/^CUDA_\w*COREDUMP/.test(name));
  return { ...Object.fromEntries(kept), [FOLDER_VARIABLE]: folder.path };
}

export function armedEnvironment(folder: RunFolder, shim: string | undefined): NodeJS.ProcessEnv {
  const { LD_PRELOAD, ASAN_OPTIONS } = process.env;
  const list = (...items: (string | undefined)[]) => items.filter(Boolean).join(':');
  return {
    ...plainEnvironment(folder),
    CUDA_ENABLE_COREDUMP_ON_EXCEPTION: '1',
    CUDA_COREDUMP_GENERATION_FLAGS: LIGHT_DUMP.join(','),
    CUDA_COREDUMP_FILE: folder.file('dump', '%p'),
    // Even without a time limit, the pipes show which processes have used CUDA.
    CUDA_ENABLE_USER_TRIGGERED_COREDUMP: '1',
    CUDA_COREDUMP_PIPE: folder.file('pipe', '%p'),
    ...(shim && {
      LD_PRELOAD: list(LD_PRELOAD, shim),
      ASAN_OPTIONS: list(ASAN_OPTIONS, 'verify_asan_link_order=0'), // or it refuses to start after any other library
    }),
  };
}
