import { readFileSync, statSync } from 'node:fs';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { describeFile } from './describe-file.ts';
import { InputError, describeSystemError } from './errors.ts';

export class UnreadableFile extends InputError {
  readonly reason: string;

  constructor(file: string, reason: string) {
    super(`cannot read ${describeFile(file)}: ${reason}`);
    this.reason = reason;
  }
}

export function readBytes(file: string, largestMebibytes: number): Buffer {
  try {
    const stats = statSync(file);
    if (!stats.isFile())
      throw new UnreadableFile(file, stats.isDirectory() ? 'it is a folder' : 'it is not a regular file');
    if (stats.size > largestMebibytes * 2 ** 20)
      throw new UnreadableFile(file, `it is larger than ${largestMebibytes} MiB`);
    return readFileSync(file);
  } catch (error) {
    const cause = describeSystemError(error);
    throw cause ? new UnreadableFile(file, cause) : error;
  }
}

/** Decodes as a browser does: by the BOM, which is dropped, or else as UTF-8. Invalid bytes become U+FFFD. */
export const textOf = (bytes: Uint8Array): string => legacyHookDecode(bytes);

export function requireText(file: string, text: string): string {
  if (text.includes('\0')) throw new UnreadableFile(file, 'it is not text');
  return text;
}

export function readText(file: string, largestMebibytes: number): string {
  return requireText(file, textOf(readBytes(file, largestMebibytes)));
}

/** A file that must be UTF-8, as text without its BOM. */
export function readUtf8(file: string, largestMebibytes: number): string {
  const bytes = readBytes(file, largestMebibytes);
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch {
    throw new UnreadableFile(file, 'it is not valid UTF-8. Save it in that encoding.');
  }
}
