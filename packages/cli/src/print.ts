import path from 'node:path';
import type { Command, Plan } from '@cuguard/core';

export function printPlan({ root, changes }: Plan): void {
  for (const change of changes) {
    const reason = change.action === 'conflict' ? ` ${change.reason}` : '';
    console.log(`${change.action.padEnd(8)} ${path.join(root, change.path)}${reason}`);
  }
}

export function countFiles({ changes }: Plan): string {
  return changes.length === 1 ? '1 file' : `${changes.length} files`;
}

/** A command as it can be pasted into a POSIX shell. */
export function shellLine({ program, args }: Command): string {
  return [program, ...args]
    .map((word) => (/^[\w./-]+$/.test(word) ? word : `'${word.replaceAll("'", String.raw`'\''`)}'`))
    .join(' ');
}
