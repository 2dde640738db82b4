import type { Problem } from './finding.ts';

/** What running a function or a macro does to CUDA's last error. */
export interface Effect {
  launches: boolean;
  /** On every path it tests the last error, returns it, or clears it. Or it tests it on some paths only. */
  reads: 'check' | 'return' | 'clear' | 'partial' | undefined;
  /** What is wrong with the check, such as that it is only in debug builds. */
  flaws: Problem[];
}
