import path from 'node:path';
import { SOURCE_FILE, walkRepository } from '@cuguard/core';

export const CUDA_FILE = /\.cuh?$/i;

/** The names of folders that hold other people's code. */
export const VENDORED = /^(?:(?:third|3rd)[-_]?party|extern(?:als?)?|vendor(?:ed)?|_?deps|site-packages)$/i;

export const isBelow = (folder: string, file: string): boolean => file.startsWith(path.join(folder, path.sep));

/** The names of the folders on the way from `root` to a file. */
export const foldersTo = (root: string, file: string): string[] =>
  path.relative(root, file).split(path.sep).slice(0, -1);

/** The C, C++ and CUDA files below a folder, less those that git ignores and those below any of `except`. */
export function sourcesBelow(folder: string, except: string[]): string[] {
  return walkRepository(folder, SOURCE_FILE).files.filter((file) => !except.some((other) => isBelow(other, file)));
}
