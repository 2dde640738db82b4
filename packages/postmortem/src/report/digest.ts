// Keeps of a report only what will be shown, so that thousands of large ones fit in memory.
import type { Failure, Report } from './format.ts';

const MOST_SHOWN = 10;

/** Failures that read the same. */
export interface Repeats {
  first: Failure;
  lastTime: number;
  times: number;
  isDecisive: boolean;
}

export interface Process extends Omit<Report, 'failures'> {
  source: string;
  total: number;
  /** How many more it had, for which its file had no room. */
  dropped: number;
  shown: Repeats[];
  /** The failure that most likely ended it. Undefined if it recorded none. */
  decisive: Failure | undefined;
  /** Whether the program took every failure as a value, and so presumably dealt with them. */
  onlyReturned: boolean;
}

export function digest(source: string, { failures, ...identity }: Report): Process {
  const lastUnreturned = failures.findLast(({ delivery }) => delivery !== 'returned');
  const decisive = failures.find(({ fatal }) => fatal) ?? lastUnreturned ?? failures.at(-1);

  const groups = new Map<string, Repeats>();
  for (const failure of failures) {
    const key = `${failure.fatal} ${failure.delivery} ${failure.message}`;
    const group = groups.get(key) ?? { first: failure, lastTime: 0, times: 0, isDecisive: false };
    group.times++;
    group.lastTime = failure.time_us;
    group.isDecisive ||= failure === decisive;
    groups.set(key, group);
  }
  // With many, the first few show how it began, and the decisive and the last how it ended.
  const shown = [...groups.values()].filter(
    ({ isDecisive }, index) => groups.size <= MOST_SHOWN || index < 3 || isDecisive || index === groups.size - 1,
  );
  const dropped = failures.reduce((sum, { dropped_before = 0 }) => sum + dropped_before, 0);
  return { ...identity, source, total: failures.length, dropped, shown, decisive, onlyReturned: !lastUnreturned };
}
