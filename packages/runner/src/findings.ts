// Reads what a run's processes have left in its folder.
import { constants, copyFileSync, statSync } from 'node:fs';
import { hostname } from 'node:os';
import path from 'node:path';
import { asCuguardError, count } from '@cuguard/core';
import { type DumpedProcess, examineProcess, loadStatuses } from '@cuguard/postmortem';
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
      const files = { dump: folder.file('dump', pid), report: folder.file('report', pid) };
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

/** Whether every process that used CUDA had the preloaded library, without which its last fault can be lost. */
export function wasAllWatched(folder: RunFolder, whyNoShim: string | undefined, warn: Warn): boolean {
  const journal = folder.journal();
  for (const { pid, number } of journal.filter(({ event }) => event === 'busy'))
    warn(`process ${pid} still had GPU work after ${count(number, 'second')} at its end, so that work was not checked`);
  const known = new Set([...journal.map(({ pid }) => pid), ...folder.pidsWith('dump')]);
  const unwatched = folder.pidsWith('pipe').filter((pid) => !known.has(pid));
  if (unwatched.length > 0) {
    const who = unwatched.length === 1 ? `process ${unwatched[0]}` : count(unwatched.length, 'process', 'processes');
    const cause = whyNoShim ?? 'A script may have replaced LD_PRELOAD: let it add to the variable instead.';
    warn(
      `${who} used CUDA without cuguard's preloaded library, so a fault in a last kernel may have been lost. ${cause}`,
    );
  }
  return unwatched.length === 0;
}
