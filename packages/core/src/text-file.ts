// A file of the user's that a command adds text to. readText would lose its BOM and any byte that is not UTF-8, so
// this keeps whichever encoding gives the same bytes back.
import { isUtf8 } from 'node:buffer';
import { readBytes, requireText } from './read-text.ts';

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

function decode(bytes: Buffer): TextFile {
  const mark = bytes.length % 2 === 0 ? bytes.toString('hex', 0, 2) : '';
  if (mark === 'fffe') return { text: bytes.toString('utf16le'), encoding: 'utf16le' };
  if (mark === 'feff') return { text: bytes.swap16().toString('utf16le'), encoding: 'utf16be' };
  const encoding = isUtf8(bytes) ? 'utf8' : 'latin1';
  return { text: bytes.toString(encoding), encoding };
}

export function readTextFile(file: string, largestMebibytes: number): TextFile {
  const decoded = decode(readBytes(file, largestMebibytes));
  requireText(file, decoded.text);
  return decoded;
}

export function encode({ text, encoding }: TextFile): Buffer {
  return encoding === 'utf16be' ? Buffer.from(text, 'utf16le').swap16() : Buffer.from(text, encoding);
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
