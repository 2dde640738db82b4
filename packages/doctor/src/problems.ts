// What can be wrong, with the facts that show it. The ids are public, and docs/doctor.md lists them.
import type { ArchitectureSetting, Failure, Gpu, HostCompiler } from './facts.ts';

export type Severity = 'error' | 'warning';

export type DriverProblem =
  | { id: 'no-driver'; library?: string; smiSaid?: string }
  | { id: 'no-driver-library' }
  | { id: 'driver-library-broken'; loadError: string }
  | { id: 'stub-driver'; library?: string }
  | { id: 'driver-mismatch'; library?: string; moduleRelease?: string; status?: number; isCompat: boolean }
  | { id: 'driver-unresponsive'; reason: string }
  | { id: 'driver-failed'; status: number }
  | { id: 'driver-not-asked'; reason: string }
  | { id: 'driver-too-old'; driver: string; needed: string; hasToolkit: boolean }
  | { id: 'driver-older-than-toolkit'; driver: string; toolkit: string }
  | { id: 'no-gpu'; visible?: string }
  | { id: 'gpus-hidden'; visible: string; total: number }
  | { id: 'compute-prohibited'; gpus: Gpu[] }
  | { id: 'watchdog'; gpus: Gpu[] };

export interface AboutHost {
  host: HostCompiler;
  toolkit: string;
  /** CMake would use another, so this one matters only to other builds. */
  isOutsideCMake: boolean;
  reason: string;
}

export type ToolProblem =
  | { id: 'no-toolkit'; reason: string; named?: string }
  | { id: 'toolkit-too-old'; toolkit: string }
  | ({ id: 'unsupported-compiler' } & AboutHost)
  | ({ id: 'cannot-compile' } & AboutHost)
  | { id: 'ccbin-ignored'; named: string; used: string; toolkit: string }
  | { id: 'no-cmake' }
  | { id: 'cmake-too-old'; path: string; version: string }
  | { id: 'program-failed'; failure: Failure };

/** Why PTX that suits a GPU would not be compiled for it. */
export type PtxObstacle = 'old-driver' | 'disabled';

/** GPUs of one architecture. */
export interface Kind {
  architecture: number;
  gpus: Gpu[];
  /** What to build for: the toolkit may know only an earlier architecture, whose machine code also runs there. */
  buildFor: number;
}

export type ArchitectureProblem =
  | { id: 'toolkit-misses-gpu'; kind: Kind; toolkit: string; isGpuOlder: boolean; obstacle?: PtxObstacle }
  | { id: 'architectures-miss-gpu'; kind: Kind; setting: ArchitectureSetting; obstacle?: PtxObstacle }
  | { id: 'architectures-ptx-only'; kind: Kind; setting: ArchitectureSetting }
  | { id: 'architectures-unsupported'; setting: ArchitectureSetting; unknown: number[]; known: number[] }
  | { id: 'architectures-misspelt'; setting: ArchitectureSetting; entry: string }
  | { id: 'native-without-gpu'; setting: ArchitectureSetting };

export interface VariableProblem {
  id: 'launch-blocking' | 'coredump-armed' | 'waits-on-exception' | 'forced-ptx-jit';
  variable: string;
  value: string;
}

export type Judged<Some> = Some & { severity: Severity };
export type Problem = Judged<DriverProblem | ToolProblem | ArchitectureProblem | VariableProblem>;
