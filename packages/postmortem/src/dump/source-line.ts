import { statSync } from 'node:fs';
import { asCuguardError, readText } from '@cuguard/core';
import { LARGEST_SOURCE_MEBIBYTES } from '../limits.ts';
import type { SourceFile } from './line-table.ts';

/** Null unless the file is here, with the size that it had when it was compiled. */
export function sourceLine({ path, size }: SourceFile, line: number): string | null {
  try {
    if (size > 0 && statSync(path).size !== size) return null;
    const text = readText(path, LARGEST_SOURCE_MEBIBYTES).split(/\r\n?|\n/)[line - 1];
    return text === undefined ? null : text.trim().slice(0, 1000);
  } catch (error) {
    if (asCuguardError(error)) return null;
    throw error;
  }
}
