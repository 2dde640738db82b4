import { existsSync, readdirSync, statSync } from 'node:fs';
import path from 'node:path';
import { CONFIG_FILE, type FileChange, InputError, type OutputFile, isUnfinished } from '@cuguard/core';
import { readIfText } from '../read-if-text.ts';

// CMake, Make and nvcc pass paths through lists and shells, and each of these is syntax to at least one of them.
// Square brackets are harmless in pairs.
const UNBUILDABLE = /[\p{Cc}"#'$,;\\`:|]|\[(?![^[]*\])|(?<!\[[^\]]*)\]/u;

const notEmpty = (folder: string, entry: string) =>
  new InputError(`${folder} is not empty (it holds ${entry}). Name a new or empty folder.`);

/** Fails unless a project can be made and built in `folder`. One with a config may be from an interrupted run. */
export function requireUsableFolder(folder: string): void {
  if (folder === '') throw new InputError("the project's folder has no name");
  const absolute = path.resolve(folder);
  const character = UNBUILDABLE.exec(absolute)?.[0];
  if (character) {
    throw new InputError(
      `CMake and nvcc cannot build in a path that contains ${JSON.stringify(character)}: ${JSON.stringify(absolute)}. Choose another folder.`,
    );
  }
  const stats = statSync(folder, { throwIfNoEntry: false });
  if (!stats) return;
  if (!stats.isDirectory()) throw new InputError(`${folder} exists and is not a folder`);
  const entries = readdirSync(folder).filter((name) => !isUnfinished(name));
  if (entries[0] && !entries.includes(CONFIG_FILE)) throw notEmpty(folder, entries[0]);
}

/** What it takes for `folder` to hold `files`. It may hold some already, from an interrupted run, but nothing else. */
export function changesToCreate(folder: string, files: OutputFile[]): FileChange[] {
  const missing = files.filter((file) => readIfText(path.join(folder, file.path)) !== file.content);
  if (missing.length === 0) return []; // what else is there may be from the build that --run started
  const written = new Set(files.filter((file) => !missing.includes(file)).map((file) => file.path));
  const others = (existsSync(folder) ? readdirSync(folder, { recursive: true, withFileTypes: true }) : [])
    .filter((entry) => !entry.isDirectory())
    .map((entry) => path.relative(folder, path.join(entry.parentPath, entry.name)))
    .filter((file) => !written.has(file));
  const foreign = others.find((file) => !isUnfinished(file));
  if (foreign) throw notEmpty(folder, foreign);
  // The config comes first, since `requireUsableFolder` knows an interrupted run by it.
  const isConfig = (file: OutputFile) => Number(file.path === CONFIG_FILE);
  return [
    ...missing
      .toSorted((left, right) => isConfig(right) - isConfig(left))
      .map((file) => ({ action: 'create' as const, ...file })),
    ...others.map((file) => ({ action: 'remove' as const, path: file })),
  ];
}

/** An installed package's config takes its own folder for a pattern. */
export function requireFindablePackage(folder: string): void {
  const absolute = path.resolve(folder);
  if (!absolute.includes('[')) return;
  throw new InputError(
    `CMake cannot find a package under a path that contains "[": ${JSON.stringify(absolute)}. Choose another folder.`,
  );
}
