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

/** The folder's name, reduced to what is plain text in CMake, C++, Markdown and a shell. */
export function projectName(folder: string): string {
  const words = path.basename(path.resolve(folder)).normalize('NFKD').replace(/\p{M}/gu, '').match(/\w+/g);
  return words?.join('-') ?? 'app';
}
