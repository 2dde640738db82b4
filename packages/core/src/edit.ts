// Text to be added to a file of the user's.
import { accessSync, constants, statSync } from 'node:fs';
import path from 'node:path';
import type { FileChange } from './file-plan.ts';
import { type Insertion, type TextFile, encode, insertInto } from './text-file.ts';

export interface Edit {
  /** Absolute. */
  file: string;
  source: TextFile;
  insertions: Insertion[];
}

export function changeFor(root: string, { file, source, insertions }: Edit): FileChange {
  const content = encode({ ...source, text: insertInto(source.text, insertions) });
  return { action: 'edit', path: path.relative(root, file), content };
}

/** Whether the file can be made or replaced. */
export function isWritable(file: string): boolean {
  try {
    accessSync(path.dirname(file), constants.W_OK);
    const stats = statSync(file, { throwIfNoEntry: false });
    if (!stats) return true;
    accessSync(file, constants.W_OK);
    return (stats.mode & 0o222) !== 0; // root may write anything
  } catch {
    return false;
  }
}
