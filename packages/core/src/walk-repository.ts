// Lists the files of a user's repository as git would see them, without needing git.
import { type Dirent, existsSync, readdirSync } from 'node:fs';
import path from 'node:path';
import ignore, { type Ignore } from 'ignore';
import { describeSystemError } from './errors.ts';
import { UnreadableFile, readText } from './text-file.ts';

const SKIPPED_FOLDERS = new Set(['.git', 'node_modules', 'CMakeFiles']);

export const SOURCE_FILE = /\.(?:cuh?|[ch]|cc|hh|[ch]pp|[ch]xx|[ch]\+\+|inl|inc|[it]pp|tcc)$/i;

export interface Walk {
  /** Absolute and sorted. Links to files are among them, and links to folders are not followed. */
  files: string[];
  unreadable: { folder: string; reason: string }[];
}

interface Rules {
  folder: string;
  patterns: Ignore;
}

/** The nearest folder, at or above this one, that holds something of that name. */
export function nearestWith(name: string, folder: string): string | undefined {
  if (existsSync(path.join(folder, name))) return folder;
  return path.dirname(folder) === folder ? undefined : nearestWith(name, path.dirname(folder));
}

/** Tells whether a relative path matches any of these patterns, which are written as in .gitignore. */
export function matcherOf(patterns: string[]): (file: string) => boolean {
  const matcher = ignore({ ignoreCase: false, allowRelativePaths: true }).add(patterns);
  return (file) => matcher.ignores(file);
}

function rulesIn(folder: string, name: string): Rules[] {
  const file = path.join(folder, name);
  try {
    if (!existsSync(file)) return [];
    return [{ folder, patterns: ignore({ ignoreCase: false, allowRelativePaths: true }).add(readText(file, 1)) }];
  } catch (error) {
    if (error instanceof UnreadableFile) return []; // to ignore too little loses nothing
    throw error;
  }
}

function isIgnored(file: string, isFolder: boolean, rules: Rules[]): boolean {
  for (const { folder, patterns } of rules.toReversed()) {
    const { ignored, unignored } = patterns.test(path.relative(folder, file) + (isFolder ? '/' : ''));
    if (ignored || unignored) return ignored;
  }
  return false;
}

/** The rules of the folders above. A folder that they ignore was asked for by name, so then there are none. */
function rulesAbove(start: string): Rules[] {
  const top = nearestWith('.git', start);
  if (!top) return [];
  const rules = rulesIn(top, '.git/info/exclude');
  let folder = top;
  for (const part of path.relative(top, start).split(path.sep).filter(Boolean)) {
    rules.push(...rulesIn(folder, '.gitignore'));
    folder = path.join(folder, part);
    if (isIgnored(folder, true, rules)) return [];
  }
  return rules;
}

/** The files below a folder whose names match `wanted`, less those that a .gitignore names. */
export function walkRepository(root: string, wanted: RegExp): Walk {
  const walk: Walk = { files: [], unreadable: [] };
  const visit = (folder: string, inherited: Rules[]) => {
    let entries: Dirent[];
    try {
      entries = readdirSync(folder, { withFileTypes: true });
    } catch (error) {
      const reason = describeSystemError(error);
      if (!reason) throw error;
      walk.unreadable.push({ folder, reason });
      return;
    }
    const rules = [...inherited, ...rulesIn(folder, '.gitignore')];
    for (const entry of entries) {
      const isFolder = entry.isDirectory();
      if (isFolder ? SKIPPED_FOLDERS.has(entry.name) : !wanted.test(entry.name)) continue;
      const file = path.join(folder, entry.name);
      if (isIgnored(file, isFolder, rules)) continue;
      if (isFolder) visit(file, rules);
      else walk.files.push(file);
    }
  };
  visit(path.resolve(root), rulesAbove(path.resolve(root)));
  walk.files.sort();
  return walk;
}
