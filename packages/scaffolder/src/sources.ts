import path from 'node:path';
import { SOURCE_FILE, isGenerated, walkRepository } from '@cuguard/core';
import { readIfText } from './read-if-text.ts';

export const CUDA_FILE = /\.cuh?$/i;

export const isBelow = (folder: string, file: string): boolean => file.startsWith(path.join(folder, path.sep));

/** The names of the folders on the way from `root` to a file. */
export const foldersTo = (root: string, file: string): string[] =>
  path.relative(root, file).split(path.sep).slice(0, -1);

/** `generate` may have written anywhere. Only the files near a check.hpp, which it always writes, need be read. */
function withoutGenerated(files: string[]): string[] {
  const isOurs = (file: string) => isGenerated(readIfText(file) ?? '');
  const copies = files.filter((file) => path.basename(file) === 'check.hpp' && isOurs(file));
  return files.filter((file) => !(copies.some((check) => isBelow(path.dirname(check), file)) && isOurs(file)));
}

/** The C, C++ and CUDA files below a folder, less the generated, those that git ignores and those below `except`. */
export function sourcesBelow(folder: string, except: string[]): string[] {
  const { files } = walkRepository(folder, SOURCE_FILE);
  return withoutGenerated(files.filter((file) => !except.some((other) => isBelow(other, file))));
}
