import type { Problem } from './finding.ts';

/** One thing that becomes of a status. */
export type Fate =
  /** Tested, printed, or handed to something that is not known to lose it. */
  | { kind: 'checked' }
  /** It is the value of the function or macro that it is in. */
  | { kind: 'returned' }
  /** Dropped by a macro that then tests the last error. `otherwise` is for a status which that does not hold. */
  | { kind: 'lastError'; otherwise: Fate }
  /** Cast to void, or tested by an `if` that does nothing. */
  | { kind: 'waived' }
  /** Tested by the token `at`, which a release build leaves out. */
  | { kind: 'debug'; at: number; by: 'assert' | '#if' }
  /** Given to a check that does not work. */
  | { kind: 'broken'; flaws: Problem[] }
  /** `how` completes "the status of X ...", and is absent if the status is simply not used. */
  | { kind: 'lost'; how?: string }
  | { kind: 'unclear' };

export const CHECKED: Fate = { kind: 'checked' };

const BEST_FIRST: Fate['kind'][] = ['checked', 'returned', 'unclear', 'lastError', 'broken', 'debug', 'waived', 'lost'];

/** Whether the last error holds a failure of this function. */
export const setsLastError = ({ isInLastError }: { isInLastError: boolean }): boolean => isInLastError;

/** A status is safe if any one use of it is. */
export function bestOf(fates: Fate[]): Fate {
  const rank = ({ kind }: Fate) => BEST_FIRST.indexOf(kind);
  return fates.reduce((best, fate) => (rank(fate) < rank(best) ? fate : best), fates[0] ?? { kind: 'lost' });
}
