import { readFileSync, statSync } from 'node:fs';
import { describeFile } from './describe-file.ts';
import { InputError, describeSystemError } from './errors.ts';

/** A file of the user's as text, without its BOM. Bytes that are not UTF-8 become U+FFFD. */
export function readText(file: string, largestMebibytes: number): string {
  const refuse = (reason: string) => new InputError(`cannot read ${describeFile(file)}: ${reason}`);
  let bytes: Buffer;
  try {
    const stats = statSync(file);
    if (!stats.isFile()) throw refuse(stats.isDirectory() ? 'it is a folder' : 'it is not a regular file');
    if (stats.size > largestMebibytes * 2 ** 20) throw refuse(`it is larger than ${largestMebibytes} MiB`);
    bytes = readFileSync(file);
  } catch (error) {
    const cause = describeSystemError(error);
    throw cause ? refuse(cause) : error;
  }
  const encoding = { fffe: 'utf-16le', feff: 'utf-16be' }[bytes.toString('hex', 0, 2)];
  const text = new TextDecoder(encoding).decode(bytes);
  if (text.includes('\0')) throw refuse('it is not text');
  return text;
}
