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
    .map((word) => (/^[\w./=:+-]+$/.test(word) ? word : `'${word.replaceAll("'", String.raw`'\''`)}'`))
    .join(' ');
}

/** A heading, and the commands to paste under it, which start by entering `folder` unless it is the current one. */
export function printSteps(heading: string, folder: string, commands: Command[]): void {
  const enter = path.resolve(folder) === path.resolve() ? [] : [{ program: 'cd', args: [folder.replace(/^-/, './-')] }];
  console.log([`\n${heading}`, ...[...enter, ...commands].map(shellLine)].join('\n  '));
}
