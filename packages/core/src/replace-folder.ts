// Changes a folder as a whole: a copy is prepared beside it, and the two swap names. A run that is killed at any point
// leaves the old contents or the new, never a mixture.
import {
  cpSync,
  existsSync,
  linkSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readlinkSync,
  realpathSync,
  renameSync,
  rmSync,
  rmdirSync,
  symlinkSync,
} from 'node:fs';
import path from 'node:path';
import { setImmediate, setTimeout } from 'node:timers/promises';
import { describeFile } from './describe-file.ts';
import { InputError, describeSystemError } from './errors.ts';
import { type Plan, applyPlan, requireNoConflicts } from './file-plan.ts';

const LOCK_WAIT_SECONDS = 60;
const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

function companionsOf(given: string) {
  const folder = existsSync(given) ? realpathSync(given) : path.resolve(given);
  const beside = (ending: string) => path.join(path.dirname(folder), `.${path.basename(folder)}.${ending}`);
  return { folder, lock: beside('lock'), next: beside('next'), previous: beside('previous') };
}

/** Whether another run is replacing the folder, or was killed while it did. */
export function isBeingReplaced(folder: string): boolean {
  return lstatSync(companionsOf(folder).lock, { throwIfNoEntry: false }) !== undefined;
}

function isRunning(pid: number): boolean {
  try {
    // A lock is held only while this process runs without a pause, so one in our own name is a dead namesake's.
    return pid > 0 && pid !== process.pid && process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}

/** The lock is a link to its holder's process number, because a link is made and filled in one step. */
function tryLock(lock: string): boolean {
  try {
    if (lstatSync(lock, { throwIfNoEntry: false })) {
      if (isRunning(Number(readlinkSync(lock)))) return false;
      rmSync(lock);
    }
    symlinkSync(String(process.pid), lock);
    return true;
  } catch (error) {
    if (/EEXIST|ENOENT/.test((error as NodeJS.ErrnoException).code ?? '')) return false;
    throw error;
  }
}

/** Hard links keep each file's modification time, so that a build does not take it for changed. */
function cloneTree(from: string, to: string): void {
  mkdirSync(to, { mode: lstatSync(from).mode });
  for (const entry of readdirSync(from, { withFileTypes: true })) {
    const [source, copy] = [path.join(from, entry.name), path.join(to, entry.name)];
    try {
      if (entry.isDirectory()) cloneTree(source, copy);
      else linkSync(source, copy);
    } catch (error) {
      if (entry.isDirectory()) throw error;
      cpSync(source, copy, { preserveTimestamps: true, verbatimSymlinks: true }); // not every file system has links
    }
  }
}

function removeEmptied(root: string, file: string): void {
  for (let at = path.dirname(file); at !== '.' && existsSync(path.join(root, at)); at = path.dirname(at)) {
    if (readdirSync(path.join(root, at)).length === 0) rmdirSync(path.join(root, at));
  }
}

function swap({ folder, next, previous }: ReturnType<typeof companionsOf>, makePlan: () => Plan): Plan {
  const tidy = () => {
    if (existsSync(previous) && !existsSync(folder)) renameSync(previous, folder);
    for (const leftover of [next, previous]) rmSync(leftover, { recursive: true, force: true });
  };
  tidy();
  const plan = makePlan();
  requireNoConflicts(plan);
  if (plan.changes.length === 0) return plan;
  try {
    const existed = existsSync(folder);
    if (existed) cloneTree(folder, next);
    applyPlan({ ...plan, root: next });
    for (const change of plan.changes) if (change.action === 'remove') removeEmptied(next, change.path);
    if (existed) renameSync(folder, previous);
    renameSync(next, folder);
  } finally {
    tidy();
  }
  return plan;
}

/** Applies the plan that `makePlan` gives for `folder`, once no other run is changing it. */
export async function replaceFolder(folder: string, makePlan: () => Plan): Promise<Plan> {
  const paths = companionsOf(folder);
  // While it has a listener, a signal waits for the end of the synchronous work below.
  let received: NodeJS.Signals | undefined;
  const hold = (signal: NodeJS.Signals) => (received = signal);
  const held = SIGNALS.filter((signal) => process.listenerCount(signal) === 0);
  try {
    mkdirSync(path.dirname(paths.folder), { recursive: true });
    const deadline = Date.now() + LOCK_WAIT_SECONDS * 1000;
    for (;;) {
      for (const signal of held) process.on(signal, hold);
      if (tryLock(paths.lock)) break;
      for (const signal of held) process.off(signal, hold);
      if (Date.now() > deadline)
        throw new InputError(`another cuguard is writing ${folder}. If none is, delete ${paths.lock}.`);
      await setTimeout(50);
    }
    try {
      return swap(paths, makePlan);
    } finally {
      rmSync(paths.lock, { force: true });
    }
  } catch (error) {
    const cause = describeSystemError(error);
    throw cause ? new InputError(`cannot write ${describeFile(folder)}: ${cause}. Nothing was changed.`) : error;
  } finally {
    await setImmediate();
    await setImmediate(); // by now the event loop has polled for signals
    for (const signal of held) process.off(signal, hold);
    if (received) process.kill(process.pid, received);
  }
}
