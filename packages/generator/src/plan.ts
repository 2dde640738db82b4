import { existsSync, lstatSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { type FileChange, type OutputFile, type Plan, listFiles } from '@cuguard/core';
import { normalise, originOf } from './stamp.ts';

/** No generated file comes near this size, so a larger one is someone else's, and is not read. */
const LARGEST_FILE = 16 * 1024 * 1024;

const CONFLICTS = {
  edited: 'was edited after cuguard wrote it',
  newer: 'was written by a newer cuguard',
  foreign: 'was not written by cuguard',
};

/** Undefined if nothing is there. Empty for what cannot be ours: a folder, a link or a huge file. */
function readExisting(file: string): string | undefined {
  const stats = lstatSync(file, { throwIfNoEntry: false });
  if (!stats) return undefined;
  return stats.isFile() && stats.size <= LARGEST_FILE ? readFileSync(file, 'utf8') : '';
}

function changeFor(root: string, file: OutputFile): FileChange[] {
  const existing = readExisting(path.join(root, file.path));
  if (existing === undefined) return [{ action: 'create', ...file }];
  if (normalise(existing) === file.content) return [];
  const origin = originOf(existing);
  if (origin === 'generated') return [{ action: 'update', ...file }];
  return [{ action: 'conflict', path: file.path, reason: CONFLICTS[origin] }];
}

/** Untouched files that were generated before and are not now. */
function leftovers(root: string, files: OutputFile[]): FileChange[] {
  const wanted = new Set(files.map((file) => file.path));
  return (existsSync(root) ? listFiles(root) : [])
    .filter((file) => !wanted.has(file) && originOf(readExisting(path.join(root, file)) ?? '') === 'generated')
    .map((file) => ({ action: 'remove', path: file }));
}

/** What it takes for the folder `root` to hold `files`. */
export function planHeaders(root: string, files: OutputFile[]): Plan {
  return { root, changes: [...files.flatMap((file) => changeFor(root, file)), ...leftovers(root, files)] };
}
