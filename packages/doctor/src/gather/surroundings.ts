/** Where to look, apart from the process's environment, and for how long. */
export interface Surroundings {
  /** The folder that may hold a CMake project. */
  project: string;
  /** The folder that holds /proc and /dev. */
  root: string;
  /** The driver's library, as dlopen is to be given it. */
  library: string;
  /** For each program. */
  limitSeconds: number;
  /** Ends every program that is running. */
  signal?: AbortSignal;
}

// Without persistence mode, the driver can take ten seconds to start on a machine with many GPUs.
export const USUAL_SURROUNDINGS: Surroundings = { project: '.', root: '/', library: 'libcuda.so.1', limitSeconds: 15 };
