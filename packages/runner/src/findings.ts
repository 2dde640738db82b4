// Reads what a run's processes have left in its folder.
import { constants, copyFileSync, statSync } from 'node:fs';
import { hostname } from 'node:os';
import path from 'node:path';
import { asCuguardError, count } from '@cuguard/core';
import {
  type DumpedProcess,
  type FailedCall,
  examineFailures,
  examineProcess,
  loadStatuses,
} from '@cuguard/postmortem';
import type { RunFolder } from './folder.ts';

type Warn = (warning: string) => void;

function keepDump(dump: string, pid: number, keep: string, warn: Warn): string | null {
  // Containers reuse host names and process ids.
  const kept = path.resolve(keep, `cuguard-${hostname()}-${pid}-${path.dirname(dump).slice(-6)}.nvcudmp`);
  try {
    copyFileSync(dump, kept, constants.COPYFILE_EXCL | constants.COPYFILE_FICLONE);
    return kept;
  } catch (error) {
    const known = asCuguardError(error);
    if (!known) throw error;
    warn(`the dump of process ${pid} could not be kept in ${keep}: ${known.message.replace(/.*: /s, '')}`);
    return null;
  }
}

/** Earliest first. */
export function dumpedProcesses(folder: RunFolder, keep: string | undefined, warn: Warn): DumpedProcess[] {
  const timeOf = (pid: number) => statSync(folder.file('dump', pid)).mtimeMs;
  return folder
    .pidsWith('dump')
    .sort((left, right) => timeOf(left) - timeOf(right))
    .map((pid) => {
      const files = {
        dump: folder.file('dump', pid),
        report: folder.file('report', pid),
        launches: folder.file('launches', pid),
      };
      const dump = keep === undefined ? null : keepDump(files.dump, pid, keep, warn);
      return { ...examineProcess(pid, files, warn), dump };
    });
}

/** Those that ended with their context lost, although the driver wrote no dump. */
export async function undumpedProcesses(folder: RunFolder): Promise<DumpedProcess[]> {
  const dumped = folder.pidsWith('dump');
  const seen = folder.journal().filter(({ event, pid }) => event === 'status' && !dumped.includes(pid));
  const problems = new Map(
    folder
      .pidsWith('report')
      .filter((pid) => !dumped.includes(pid))
      .map((pid) => [pid, 'The driver aborted the process, but left no dump. The disk may be full.']),
  );
  const statuses = seen.length > 0 ? await loadStatuses() : undefined;
  for (const { pid, number } of seen) {
    const status = statuses?.numbered(number).find(({ library, fatal }) => library.name === 'runtime' && fatal);
    const why = 'The driver writes none under a profiler or a debugger.';
    if (status) problems.set(pid, `Its context was lost with ${status.name} (${number}), but there is no dump. ${why}`);
  }
  return [...problems].map(([pid, problem]) => {
    return { pid, host: hostname(), rank: null, dump: null, problem, guard: null, stops: [] };
  });
}

/** The launches and calls that failed. Those of a process that lost its context are only echoes of that fault. */
export async function failedCalls(
  folder: RunFolder,
  faulted: DumpedProcess[],
  tolerated: string[],
): Promise<FailedCall[]> {
  const files = folder.pidsWith('failures').map((pid) => folder.file('failures', pid));
  return files.length > 0 ? examineFailures(files, { faulted: faulted.map(({ pid }) => pid), tolerated }) : [];
}

/** What the preloaded library could not do, by the event that it notes. */
const SHORTFALLS: Record<string, (number: number) => string> = {
  python: (version) =>
    `the frames of Python ${Math.floor(version / 100)}.${version % 100} cannot be read, so no Python line is given. ` +
    'cuguard knows the usual builds of CPython 3.10 to 3.13.',
  driver: () => 'this driver cannot name kernels, so no launch is given for a fault. That needs driver 545 or later.',
  stacks: () => 'a process launched from too many places to remember, so some launches have no line',
};

/** These matter only to a report that has something in it. */
export function warnOfShortfalls(folder: RunFolder, warn: Warn): void {
  const warnings = folder.journal().flatMap(({ event, number }) => SHORTFALLS[event]?.(number) ?? []);
  new Set(warnings).forEach((warning) => {
    warn(warning);
  });
}

/** Whether every process that used CUDA had the preloaded library, without which its last fault can be lost. */
export function wasAllWatched(folder: RunFolder, whyNoLibrary: string | undefined, warn: Warn): boolean {
  const journal = folder.journal();
  for (const { pid, number } of journal.filter(({ event }) => event === 'busy'))
    warn(`process ${pid} still had GPU work after ${count(number, 'second')} at its end, so that work was not checked`);
  for (const { pid } of journal.filter(({ event }) => event === 'stuck'))
    warn(`process ${pid} ended in a signal handler while it held a lock, so its last GPU work was not checked`);
  const unwritten = folder.firstEntry('unwritten');
  if (unwritten) warn(`process ${unwritten.pid} could not write down what it found. The disk may be full.`);
  const known = new Set([...journal.map(({ pid }) => pid), ...folder.pidsWith('dump')]);
  const unwatched = folder.pidsWith('pipe').filter((pid) => !known.has(pid));
  if (unwatched.length > 0) {
    const who = unwatched.length === 1 ? `process ${unwatched[0]}` : count(unwatched.length, 'process', 'processes');
    const cause = whyNoLibrary ?? 'A script may have replaced LD_PRELOAD: let it add to the variable instead.';
    warn(
      `${who} used CUDA without cuguard's preloaded library, so a fault in a last kernel may have been lost. ${cause}`,
    );
  }
  return unwatched.length === 0 && !unwritten;
}
