import { lstatSync, readFileSync, readdirSync } from 'node:fs';
import path from 'node:path';
import { type FileChange, type OutputFile, type Plan, isUnfinished, unlessFailsWith } from '@cuguard/core';
import { ATTRIBUTES_FILE, normalise, originOf, wasGeneratedAt } from './stamp.ts';

/** No generated file comes near this size, so a larger one is someone else's, and is not read. */
const LARGEST_FILE = 16 * 1024 * 1024;

/** Another run may remove a file at any moment, and one that we may not read is someone else's. */
const GONE_OR_PRIVATE = ['ENOENT', 'EACCES'];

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
  if (file.path === ATTRIBUTES_FILE) return []; // no build needs ours, so the user's own can stay
  return [{ action: 'conflict', path: file.path, reason: CONFLICTS[origin] }];
}

function filesBelow(root: string, folder = ''): string[] {
  const entries = unlessFailsWith(GONE_OR_PRIVATE, () => readdirSync(path.join(root, folder), { withFileTypes: true }));
  return (entries ?? []).flatMap((entry) =>
    entry.isDirectory() ? filesBelow(root, `${folder}${entry.name}/`) : folder + entry.name,
  );
}

/** Untouched files that were generated here before and are not now, and the temporary files of interrupted runs. */
function leftovers(root: string, files: OutputFile[], prefix: string): FileChange[] {
  const wanted = new Set(files.map((file) => file.path));
  const isStale = (file: string) => {
    const content = unlessFailsWith(GONE_OR_PRIVATE, () => readExisting(path.join(root, file))) ?? '';
    return originOf(content) === 'generated' && wasGeneratedAt({ path: file, content }, prefix);
  };
  // A run only writes beside a file that it wants, so temporary files elsewhere may be those of a nested copy.
  const folders = new Set(files.map((file) => path.dirname(file.path)));
  return filesBelow(root)
    .filter((file) => (isUnfinished(file) ? folders.has(path.dirname(file)) : !wanted.has(file) && isStale(file)))
    .sort()
    .map((file) => ({ action: 'remove', path: file }));
}

/** What it takes for the folder `root` to hold `files`, which were rendered with that prefix. */
export function planHeaders(root: string, files: OutputFile[], prefix: string): Plan {
  return { root, changes: [...files.flatMap((file) => changeFor(root, file)), ...leftovers(root, files, prefix)] };
}
