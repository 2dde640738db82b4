// A file of the user's that a command adds text to, while every byte that was there stays as it is.
import { isUtf8 } from 'node:buffer';
import { readFileSync, statSync } from 'node:fs';
import { describeFile } from './describe-file.ts';
import { InputError, describeSystemError } from './errors.ts';

export interface TextFile {
  /** With its BOM and its own line ends. */
  text: string;
  /** latin1 stands for any encoding of single bytes, since it maps each to a character and back. */
  encoding: 'utf8' | 'utf16le' | 'utf16be' | 'latin1';
}

export interface Insertion {
  /** An offset into the text as it was read. */
  at: number;
  text: string;
}

export class UnreadableFile extends InputError {
  readonly reason: string;

  constructor(file: string, reason: string) {
    super(`cannot read ${describeFile(file)}: ${reason}`);
    this.reason = reason;
  }
}

function readBytes(file: string, largestMebibytes: number): Buffer {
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

function decode(bytes: Buffer): TextFile {
  const mark = bytes.length % 2 === 0 ? bytes.toString('hex', 0, 2) : '';
  if (mark === 'fffe') return { text: bytes.toString('utf16le'), encoding: 'utf16le' };
  if (mark === 'feff') return { text: bytes.swap16().toString('utf16le'), encoding: 'utf16be' };
  const encoding = isUtf8(bytes) ? 'utf8' : 'latin1';
  return { text: bytes.toString(encoding), encoding };
}

export function readTextFile(file: string, largestMebibytes: number): TextFile {
  const decoded = decode(readBytes(file, largestMebibytes));
  if (decoded.text.includes('\0')) throw new UnreadableFile(file, 'it is not text');
  return decoded;
}

export function encode({ text, encoding }: TextFile): Buffer {
  return encoding === 'utf16be' ? Buffer.from(text, 'utf16le').swap16() : Buffer.from(text, encoding);
}

/** A file of the user's as text, without its BOM. Bytes that are not UTF-8 become U+FFFD. */
export function readText(file: string, largestMebibytes: number): string {
  const read = readTextFile(file, largestMebibytes);
  return (read.encoding === 'latin1' ? encode(read).toString('utf8') : read.text).replace(/^\uFEFF/, '');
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

/** The line end that a new line in this text should have. */
export function lineEndOf(text: string): string {
  return /\r\n?|\n/.exec(text)?.[0] ?? '\n';
}

/** Insertions at one offset keep their order. */
export function insertInto(text: string, insertions: readonly Insertion[]): string {
  let [result, done] = ['', 0];
  for (const { at, text: added } of insertions.toSorted((left, right) => left.at - right.at)) {
    result += text.slice(done, at) + added;
    done = at;
  }
  return result + text.slice(done);
}
