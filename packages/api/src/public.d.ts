// Everything that the package exports. This file ships as its types, and index.ts is checked against it.

export type LibraryName =
  | 'runtime'
  | 'driver'
  | 'cublas'
  | 'cublaslt'
  | 'cufft'
  | 'curand'
  | 'cusolver'
  | 'cusparse'
  | 'nvrtc'
  | 'nvml'
  | 'nvjpeg'
  | 'cudnn'
  | 'nccl';

/** Each setting overrides that of cuguard.json, as a flag of `cuguard generate` does. */
export interface GenerateOptions {
  /** The folder that the other paths are relative to. By default the current one. */
  cwd?: string | undefined;
  /** By default cuguard.json, if it exists. */
  config?: string | undefined;
  /** The include folder. By default "include". */
  out?: string | undefined;
  /** The libraries that get a header in api/. By default all. */
  libraries?: readonly LibraryName[] | undefined;
  /** Files or glob patterns whose kernels get launchers. */
  kernels?: readonly string[] | undefined;
  /** Where to look for the headers that the kernels' files include. */
  includeDirs?: readonly string[] | undefined;
  /** Other languages that get functions to call those kernels. */
  bindings?: readonly 'node'[] | undefined;
  /** A CUDA toolkit whose headers to read in place of the snapshot. */
  toolkit?: string | undefined;
  /** Replaces "cuguard" in the namespace, the macros and the folder. */
  prefix?: string | undefined;
  /** What a failed check does. By default "throw". */
  onFailure?: 'throw' | 'abort' | 'handler' | undefined;
  /** Write nothing. */
  dryRun?: boolean | undefined;
  /** Write nothing, and list a file that is in the way as a conflict instead of rejecting. */
  check?: boolean | undefined;
}

export interface FileChange {
  action: 'create' | 'update' | 'remove' | 'conflict';
  /** Relative to the result's `folder`. */
  path: string;
  /** Why a conflict is one. */
  reason?: string;
}

export interface Kernel {
  /** With its namespaces. */
  name: string;
  file: string;
  line: number;
  /** What to include for its launcher. Absent if it has none, and then a warning says why. */
  header?: string;
}

export interface Warning {
  file?: string;
  line?: number;
  message: string;
}

/** Paths are absolute unless they say otherwise. */
export interface GenerateResult {
  /** The folder that holds the generated files. */
  folder: string;
  /** What was changed, or would be. Empty if all is up to date. */
  changes: FileChange[];
  kernels: Kernel[];
  warnings: Warning[];
  /** The files of yours that were read, and the folders in which a pattern matched. */
  inputs: string[];
}

/** Does what `cuguard generate` does, and prints nothing. */
export function generate(options?: GenerateOptions): Promise<GenerateResult>;

export const libraryNames: readonly LibraryName[];

/** A failure that the user can mend. Its message is complete without a stack trace. */
export abstract class CuguardError extends Error {}
/** Bad options or input. */
export class InputError extends CuguardError {}
/** A tool or toolkit is missing, or it failed. */
export class ToolError extends CuguardError {}
