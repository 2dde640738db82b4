// What was found on a machine. Whatever is undefined could not be determined.

/** How a program failed to answer. */
export interface Failure {
  program: string;
  /** Its own words, or else how it ended. */
  reason: string;
  timedOut?: boolean;
}

export interface Gpu {
  /** In the numbering of whoever listed it. */
  index: number;
  name?: string;
  /** Such as 90, for compute capability 9.0. */
  architecture?: number;
  memoryBytes?: number;
  watchdog?: boolean;
  computeMode?: 'default' | 'prohibited' | 'exclusive';
}

/** What a process got when it loaded the driver's library and called it. */
export interface DriverAnswer {
  isMissing: boolean;
  /** The loader's words, if the library is there but does not load. */
  loadError?: string;
  /** Its path, with links resolved. */
  library?: string;
  cudaVersion?: string;
  /** That of cuInit. */
  status?: number;
  gpus?: Gpu[];
  /** If the process hung or crashed. The other fields hold what it had said by then. */
  failure?: Failure;
}

export interface SmiAnswer {
  release?: string;
  cudaVersion?: string;
  gpus?: Gpu[];
  failure?: Failure;
}

export interface Driver {
  /** Undefined if the probe could not be built or started, and then `whyNotAsked` is set. */
  answer?: DriverAnswer;
  whyNotAsked?: string;
  /** The GPUs that the driver gave without CUDA_VISIBLE_DEVICES, after it gave none with it. */
  hiddenGpus?: Gpu[];
  /** Undefined if nvidia-smi is not on PATH. */
  smi?: SmiAnswer;
  moduleRelease?: string;
  /** Whether any of the files that a running driver makes is there. */
  hasDeviceFiles: boolean;
}

export interface HostCompiler {
  /** As nvcc calls it, or as it was named if nvcc could not start it. */
  command?: string;
  path?: string;
  /** Such as "gcc 12.2.0". */
  version?: string;
  /** The environment variable that chose it. */
  chosenBy?: string;
  /** Why nvcc could not compile an empty file with it, with the check of its version in force. */
  failure?: Failure;
  /** The variable that turns that check off. */
  checkDisabledBy?: string;
}

export interface Toolkit {
  nvcc: string;
  version?: string;
  /** The architectures that it can write machine code for, and those that it can write PTX for. */
  real?: number[];
  virtual?: number[];
  failure?: Failure;
  /** The one that CMake would have it use. */
  host?: HostCompiler;
  /** The one that it uses by itself, if CMake would give it another. */
  hostOutsideCMake?: HostCompiler;
}

export interface CMake {
  path: string;
  version?: string;
  failure?: Failure;
}

/** A list of architectures that a build is given. */
export interface ArchitectureSetting {
  /** An environment variable, a file, or a file and a line. */
  source: string;
  kind: 'environment' | 'torch' | 'cache' | 'project';
  value: string;
  /** It is `maybe` under a condition, or where something else might replace it. */
  applies: 'yes' | 'maybe' | 'no';
  /** Set for a build folder that was configured with another nvcc than the toolkit's. */
  hasOtherCompiler?: boolean;
}

export const VARIABLES = [
  'CUDA_VISIBLE_DEVICES',
  'CUDA_DEVICE_ORDER',
  'CUDA_LAUNCH_BLOCKING',
  'CUDA_ENABLE_COREDUMP_ON_EXCEPTION',
  'CUDA_DEVICE_WAITS_ON_EXCEPTION',
  'CUDA_FORCE_PTX_JIT',
  'CUDA_DISABLE_PTX_JIT',
  'CUDACXX',
  'CUDAHOSTCXX',
  'NVCC_CCBIN',
] as const;

export type Environment = Partial<Record<(typeof VARIABLES)[number], string>>;

export interface Facts {
  driver: Driver;
  /** Undefined if there is no nvcc, and then `whyNoToolkit` is set. */
  toolkit?: Toolkit;
  whyNoToolkit?: string;
  /** Undefined if it is not on PATH. */
  cmake?: CMake;
  architectures: ArchitectureSetting[];
  environment: Environment;
}
