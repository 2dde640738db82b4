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

/** The flags of `cuguard new`. It asks nothing, and builds nothing: the result's `commands` do that. */
export interface CreateProjectOptions {
  /** The folder that `dir` is relative to. By default the current one. */
  cwd?: string | undefined;
  /** A new or empty folder. */
  dir: string;
  /** By default "app". */
  template?: 'app' | 'library' | 'node-addon' | 'torch-extension' | undefined;
  /** Kernel templates to add too, such as "scan". */
  kernel?: readonly string[] | undefined;
  /** Replaces "cuguard" in the namespace, the macros and the folder of the headers. */
  prefix?: string | undefined;
  /** Write nothing. */
  dryRun?: boolean | undefined;
}

export interface AddKernelOptions {
  /** A folder of the project. By default the current one. */
  cwd?: string | undefined;
  /** The template to start from, such as "scan". */
  kernel: string;
  /** The name of its launcher and its files. */
  name: string;
  /** Write nothing. */
  dryRun?: boolean | undefined;
}

export interface InitOptions {
  /** The folder that `dir` is relative to. By default the current one. */
  cwd?: string | undefined;
  /** The repository's root. By default `cwd`. */
  dir?: string | undefined;
  /** The include folder, relative to that root. By default "include", or "generated" if that is in use. */
  out?: string | undefined;
  /** Replaces "cuguard" in the namespace, the macros and the folder. */
  prefix?: string | undefined;
  /** False leaves the build files alone, and gives their change as `withheldDiff`. */
  edit?: boolean | undefined;
  /** Write nothing. */
  dryRun?: boolean | undefined;
}

export interface Advice extends Warning {
  /** Lines to copy. */
  code?: string[];
}

export interface ScaffoldResult {
  /** The project's root. */
  folder: string;
  /** What was changed, or would be. Empty if there was nothing to do. */
  changes: FileChange[];
  /** What to run next, in `folder`. */
  commands: { program: string; args: string[] }[];
  /** What is left to do by hand. */
  steps: Advice[];
  /** What is good to know, such as why the commands are for the CPU backend. */
  notes: Advice[];
}

export interface InitResult extends ScaffoldResult {
  /** The build systems that were found, such as "CMake". */
  builds: string[];
  /** The libraries that the sources use. */
  libraries: LibraryName[];
  /** The edits to your files, as a unified diff. */
  diff: string;
  /** The edits that `edit: false` left for you to make. */
  withheldDiff: string;
  /** Those of generating the headers. */
  warnings: Warning[];
}

/** Does what `cuguard new` does. */
export function createProject(options: CreateProjectOptions): Promise<ScaffoldResult>;

/** Does what `cuguard add` does. */
export function addKernel(options: AddKernelOptions): Promise<ScaffoldResult>;

/** Does what `cuguard init` does. */
export function init(options?: InitOptions): Promise<InitResult>;

export interface AuditOptions {
  /** The folder that the other paths are relative to. By default the current one. */
  cwd?: string | undefined;
  /** Files or folders. By default `cwd`. */
  paths?: readonly string[] | undefined;
  /** What to leave out, as patterns of a .gitignore. */
  exclude?: readonly string[] | undefined;
  /** The rules to turn off. */
  disable?: readonly string[] | undefined;
  /** The format of the result's `report`. By default "text". */
  format?: 'text' | 'json' | 'sarif' | undefined;
  /** Wrap unchecked calls and launches in checks. */
  fix?: boolean | undefined;
  /** With `fix`, the repository's own checks, each as NAME or LIBRARY=NAME. */
  macro?: readonly string[] | undefined;
  /** A file of accepted findings, which are left out. */
  baseline?: string | undefined;
  /** Make that file accept today's findings. */
  updateBaseline?: boolean | undefined;
  /** With `fix` or `updateBaseline`, write nothing. */
  dryRun?: boolean | undefined;
}

export interface Finding {
  /** Such as "unchecked-call". */
  rule: string;
  level: 'error' | 'warning';
  file: string;
  line: number;
  column: number;
  message: string;
  /** Why `fix` left it alone. */
  notFixed?: string;
}

export interface AuditResult {
  /** False where the command exits 1: for a finding or unreadable code, or a fix that a dry run did not make. */
  passed: boolean;
  /** Without those that are suppressed, accepted or fixed. */
  findings: Finding[];
  /** Code that could not be read, and so may hold more. */
  unreadable: Warning[];
  warnings: Warning[];
  /** The findings and the unreadable code, as the command prints them in `format`. */
  report: string;
  /** The folder that `changes`, `diff` and `report` are relative to, which is `cwd`. */
  folder: string;
  /** The files that were fixed, or the baseline that was written. In a dry run, those that would be. */
  changes: FileChange[];
  /** The number of findings that the changes fix. */
  fixed: number;
  /** The fixes, as a unified diff. */
  diff: string;
}

/** Does what `cuguard audit` does. Findings do not make it reject. */
export function audit(options?: AuditOptions): Promise<AuditResult>;

/** Give either `text` or `paths`. */
export interface ExplainOptions {
  /** The folder that `paths` are relative to. By default the current one. */
  cwd?: string | undefined;
  /** A status's name or number, a message, or the contents of a log or a report. */
  text?: string | undefined;
  /** Logs, reports, GPU core dumps, or folders of reports and dumps. */
  paths?: readonly string[] | undefined;
}

export interface ExplainResult {
  /** The explanation, as the command prints it. */
  text: string;
  /** What may make it incomplete. */
  warnings: Warning[];
}

/** Does what `cuguard explain` does. It rejects with an InputError if it finds nothing to explain. */
export function explain(options: ExplainOptions): Promise<ExplainResult>;

export const libraryNames: readonly LibraryName[];

/** A failure that the user can mend. Its message is complete without a stack trace. */
export abstract class CuguardError extends Error {}
/** Bad options or input. */
export class InputError extends CuguardError {}
/** A tool or toolkit is missing, or it failed. */
export class ToolError extends CuguardError {}
