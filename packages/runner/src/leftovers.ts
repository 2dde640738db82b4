// Processes that outlive the command: the last of its work, a daemon, or a job that a script did not wait for.
import { count } from '@cuguard/core';
import type { Child } from './child.ts';
import { markerOf } from './environment.ts';
import type { RunFolder } from './folder.ts';
import { familyOf, isAlive, waitUntil } from './proc.ts';

const SECONDS_TO_LINGER = 5;

/** Gives those that do not end soon. */
export async function awaitLeftovers(folder: RunFolder, child: Child): Promise<number[]> {
  let left: number[] = [];
  const areGone = () => {
    if (!left.some(isAlive)) left = familyOf(undefined, markerOf(folder));
    return left.length === 0 || child.wasInterrupted;
  };
  await waitUntil(areGone, SECONDS_TO_LINGER);
  return left;
}

/** Whether none of those still running has used CUDA. */
export function areLeftoversIdle(left: number[], folder: RunFolder, warn: (warning: string) => void): boolean {
  const running = left.filter(isAlive);
  if (running.length === 0) return true;
  const users = folder.pidsWith('pipe');
  const user = running.find((pid) => users.includes(pid));
  warn(
    `the command left ${count(running.length, 'process', 'processes')} running, such as ${user ?? running[0]}, ` +
      `${user === undefined ? 'which had not used CUDA yet' : 'which uses CUDA'}. ` +
      'Later faults will not be reported: let the command wait for its children.',
  );
  return user === undefined;
}
