// Lists the files of a user's repository as git would see them. Only to learn which ignored files are tracked is git run.
import { type Dirent, existsSync, readdirSync } from 'node:fs';
import path from 'node:path';
import ignore, { type Ignore } from 'ignore';
import { ToolError, describeSystemError } from './errors.ts';
import { captureOutput } from './programs.ts';
import { UnreadableFile, readText } from './read-text.ts';

const SKIPPED_FOLDERS = new Set(['.git', 'node_modules', 'CMakeFiles']);

export const SOURCE_FILE = /\.(?:cuh?|hu|[ch]|cc|hh|[ch]pp|[ch]xx|[ch]\+\+|inl|inc|[it]pp|tcc)$/i;

export interface Walk {
  /** Absolute and sorted. Links to files are among them, and links to folders are not followed. */
  files: string[];
  unreadable: { folder: string; reason: string }[];
  /** The repositories in which ignored files were left out although git could not say whether it tracks them. */
  unasked: { folder: string; reason: string }[];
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

/** The files that git tracks in a repository, and the folders that lead to them. Throws a ToolError if git cannot say. */
function trackedIn(top: string): Set<string> {
  // A repository's settings may name a program to run as the monitor.
  const args = ['-c', 'core.fsmonitor=false', 'ls-files', '-z'];
  const tracked = new Set<string>();
  for (const name of captureOutput({ program: 'git', args, cwd: top }, 'list the files that it tracks').split('\0')) {
    for (let file = path.join(top, name); file !== top && !tracked.has(file); file = path.dirname(file))
      tracked.add(file);
  }
  return tracked;
}

/** Where a walk has got to. */
interface Place {
  /** The root of the repository or submodule, if it is in one. */
  top: string | undefined;
  rules: Rules[];
  isInIgnored: boolean;
}

/** The files below a folder whose names match `wanted`, less those that git ignores and does not track. */
export function walkRepository(root: string, wanted: RegExp): Walk {
  const walk: Walk = { files: [], unreadable: [], unasked: [] };
  const tracked = new Map<string, Set<string>>();
  const isTracked = (file: string, top: string) => {
    try {
      if (!tracked.has(top)) tracked.set(top, trackedIn(top));
    } catch (error) {
      if (!(error instanceof ToolError)) throw error;
      tracked.set(top, new Set());
      walk.unasked.push({ folder: top, reason: error.message });
    }
    return tracked.get(top)?.has(file);
  };
  const visit = (folder: string, outer: Place) => {
    let entries: Dirent[];
    try {
      entries = readdirSync(folder, { withFileTypes: true });
    } catch (error) {
      const reason = describeSystemError(error);
      if (!reason) throw error;
      walk.unreadable.push({ folder, reason });
      return;
    }
    const isTop = entries.some(({ name }) => name === '.git');
    const {
      top,
      isInIgnored,
      rules: inherited,
    } = isTop ? { top: folder, isInIgnored: false, rules: rulesAbove(folder) } : outer;
    const rules = [...inherited, ...rulesIn(folder, '.gitignore')];
    for (const entry of entries) {
      const isFolder = entry.isDirectory();
      if (isFolder ? SKIPPED_FOLDERS.has(entry.name) : !wanted.test(entry.name)) continue;
      const file = path.join(folder, entry.name);
      const matches = isInIgnored || isIgnored(file, isFolder, rules);
      if (matches && !(top && isTracked(file, top))) continue;
      if (isFolder) visit(file, { top, rules, isInIgnored: matches });
      else walk.files.push(file);
    }
  };
  const start = path.resolve(root);
  visit(start, { top: nearestWith('.git', start), rules: rulesAbove(start), isInIgnored: false });
  walk.files.sort();
  return walk;
}
