import path from 'node:path';
import type { Command } from '@cuguard/core';

export function printChanges(root: string, changes: { action: string; path: string; reason?: string }[]): void {
  for (const { action, path: file, reason } of changes) {
    console.log(`${action.padEnd(8)} ${path.join(root, file)}${reason ? ` ${reason}` : ''}`);
  }
}

export function countFiles(changes: unknown[]): string {
  return changes.length === 1 ? '1 file' : `${changes.length} files`;
}

/** A command as it can be pasted into a POSIX shell. */
export function shellLine({ program, args }: Command): string {
  return [program, ...args]
    .map((word) => (/^[\w./-]+$/.test(word) ? word : `'${word.replaceAll("'", String.raw`'\''`)}'`))
    .join(' ');
}
