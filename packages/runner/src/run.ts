import { accessSync, constants, statSync } from 'node:fs';
import { InputError, ToolError, makeFolder } from '@cuguard/core';
import { type FenceMode, RUN_FORMAT, type RunReport } from '@cuguard/postmortem';
import { prepareLibrary } from '@cuguard/preload';
import { Child, requireRunnable } from './child.ts';
import { armedEnvironment, fencedEnvironment, plainEnvironment } from './environment.ts';
import { didFenceWork, prepareFence, readFence } from './fence.ts';
import { dumpedProcesses, failedCalls, undumpedProcesses, warnOfShortfalls, wasAllWatched } from './findings.ts';
import { RunFolder } from './folder.ts';
import type { Ending } from './launch.ts';
import { areLeftoversIdle, awaitLeftovers } from './leftovers.ts';
import { readSanitizer, sanitized, sanitizedExitCode, sanitizedPid } from './sanitizer.ts';
import { awaitDumps, dumpAndEnd } from './timeout.ts';

export interface RunOptions {
  /** In seconds. */
  timeout?: number | undefined;
  /** A folder for the dumps. */
  keep?: string | undefined;
  /** The tool of compute-sanitizer to run instead. */
  sanitize?: string | undefined;
  /** Where each allocation meets an unmapped page. */
  fence?: FenceMode | undefined;
  /** The names of statuses, calls and kernels whose failures do not count. */
  tolerate?: string[] | undefined;
}

export interface Outcome {
  report: RunReport;
  /** False if a fault could have gone unseen. */
  isConclusive: boolean;
}

function tryLibrary(folder: RunFolder): { library?: string; whyNoLibrary?: string } {
  try {
    return { library: prepareLibrary(folder.path) };
  } catch (error) {
    if (error instanceof ToolError) return { whyNoLibrary: `The library is missing, because ${error.message}` };
    throw error;
  }
}

/** Undefined if the time is up first. */
function endingWithin(child: Child, seconds: number | undefined): Promise<Ending | undefined> {
  return new Promise((resolve, reject) => {
    const timer = seconds === undefined ? undefined : setTimeout(resolve, 1000 * seconds, undefined);
    child.ended.then(resolve, reject).finally(() => {
      clearTimeout(timer);
    });
  });
}

/** Runs a command on this process's own standard streams, and finds out what became of its work on the GPU. */
export async function runWatched(
  command: string[],
  { timeout, keep, sanitize, fence, tolerate = [] }: RunOptions = {},
): Promise<Outcome> {
  requireRunnable(command);
  if (keep !== undefined) {
    if (statSync(keep, { throwIfNoEntry: false })?.isDirectory() === false)
      throw new InputError(`cannot keep dumps in ${keep}: it is not a folder`);
    makeFolder(keep);
    accessSync(keep, constants.W_OK);
  }
  const folder = new RunFolder();
  let child: Child | undefined;
  try {
    const { library, whyNoLibrary } = sanitize ? {} : tryLibrary(folder);
    if (fence && whyNoLibrary) throw new ToolError(`--fence needs cuguard's preloaded library. ${whyNoLibrary}`);
    if (fence) prepareFence(folder);
    const armed = armedEnvironment(folder, library);
    child = sanitize
      ? new Child(sanitized(command, sanitize, folder), plainEnvironment(folder), folder, () => sanitizedPid(folder))
      : new Child(command, fence ? fencedEnvironment(armed, fence) : armed, folder);
    await child.started;
    const inTime = await endingWithin(child, timeout);
    const left = inTime ? await awaitLeftovers(folder, child) : [];
    await (inTime ? awaitDumps(folder, child) : dumpAndEnd(folder, child));
    const { code, signal } = await child.ended;

    const warnings: string[] = [];
    const warn = (warning: string) => warnings.push(warning);
    const ownCode = sanitizedExitCode(folder);
    const isUnfinished = sanitize !== undefined && inTime?.code === 0 && ownCode === undefined;
    if (isUnfinished) warn('compute-sanitizer did not run the command to its end. See what `cuguard doctor` says.');
    const checks = [wasAllWatched(folder, whyNoLibrary, warn), areLeftoversIdle(left, folder, warn), !isUnfinished];
    const processes = [...dumpedProcesses(folder, keep, warn), ...(await undumpedProcesses(folder))];
    checks.push(processes.length > 0 || didFenceWork(folder, warn));
    const failures = await failedCalls(folder, processes, tolerate);
    if (processes.length > 0 || failures.some(({ tolerated }) => !tolerated)) warnOfShortfalls(folder, warn);
    const report: RunReport = {
      ...RUN_FORMAT,
      command,
      exit_code: ownCode !== undefined && ownCode > 0 ? ownCode : code,
      signal,
      timeout_seconds: inTime ? null : (timeout ?? null),
      processes,
      failures,
      fence: fence ? readFence(fence, folder) : null,
      sanitizer: sanitize ? readSanitizer(sanitize, folder) : null,
      warnings,
    };
    return { report, isConclusive: checks.every(Boolean) };
  } finally {
    folder.remove();
    child?.release();
  }
}
