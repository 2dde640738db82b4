// Dumps a command that has passed its time limit, and ends it.
import { closeSync, constants, existsSync, openSync, writeSync } from 'node:fs';
import type { Child } from './child.ts';
import { markerOf } from './environment.ts';
import type { RunFolder } from './folder.ts';
import { familyOf, isAlive, signalAll, waitUntil } from './proc.ts';

const SECONDS_TO_START_DUMP = 10;
const SECONDS_TO_DUMP = 600;
const SECONDS_TO_END = 5;

function askForDump(pipe: string): boolean {
  try {
    const descriptor = openSync(pipe, constants.O_WRONLY | constants.O_NONBLOCK);
    writeSync(descriptor, '1\n');
    closeSync(descriptor);
    return true;
  } catch {
    return false; // its process has ended, or no longer listens
  }
}

/** A process ends when its dump is whole. That may be after the command has, if it did not wait for its children. */
export async function awaitDumps(folder: RunFolder, child: Child): Promise<void> {
  await waitUntil(() => child.wasInterrupted || !folder.pidsWith('dump').some(isAlive), SECONDS_TO_DUMP);
}

export async function dumpAndEnd(folder: RunFolder, child: Child): Promise<void> {
  const family = () => familyOf(child.pid, markerOf(folder));
  const users = folder.pidsWith('pipe');
  // A launcher kills its other ranks when the first one ends, which would cut their dumps off.
  const others = family().filter((pid) => !users.includes(pid));
  signalAll(others, 'SIGSTOP');
  const asked = users.filter((pid) => askForDump(folder.file('pipe', pid)));
  const hasAnswered = (pid: number) => !isAlive(pid) || existsSync(folder.file('dump', pid));
  await waitUntil(() => asked.every(hasAnswered), SECONDS_TO_START_DUMP);
  await awaitDumps(folder, child);

  const left = family();
  signalAll(left, 'SIGTERM');
  signalAll(left, 'SIGCONT');
  await waitUntil(() => !left.some(isAlive), SECONDS_TO_END);
  signalAll([...left.filter(isAlive), ...family()], 'SIGKILL');
}
