import { readdirSync, statSync } from 'node:fs';
import path from 'node:path';
import { InputError } from '@cuguard/core';

// CMake, Make and nvcc pass paths through lists and shells, and each of these is syntax to at least one of them.
// Square brackets are harmless in pairs.
const UNBUILDABLE = /[\p{Cc}"#'$,;\\`:|]|\[(?![^[]*\])|(?<!\[[^\]]*)\]/u;

/** Fails unless a project can be made and built in `folder`. */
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
  const [first] = readdirSync(folder);
  if (first) throw new InputError(`${folder} is not empty (it holds ${first}). Name a new or empty folder.`);
}

/** An installed package's config takes its own folder for a pattern. */
export function requireFindablePackage(folder: string): void {
  const absolute = path.resolve(folder);
  if (!absolute.includes('[')) return;
  throw new InputError(
    `CMake cannot find a package under a path that contains "[": ${JSON.stringify(absolute)}. Choose another folder.`,
  );
}
