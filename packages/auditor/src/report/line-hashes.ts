// The fingerprint by which GitHub's code scanning follows an alert from one commit to the next. Its upload action warns
// if a file gives any other value than the action's own, in src/fingerprints.ts of github/codeql-action.
import { readFileSync, statSync } from 'node:fs';
import { LARGEST_MEBIBYTES } from '../limits.ts';

const LENGTH = 100;
const BASE = 37n;
const END_OF_FILE = '\uffff';

/** The action reads any file as UTF-8. Undefined for a file that the audit has reported as unreadable. */
function textOf(file: string): string | undefined {
  try {
    return statSync(file).size > LARGEST_MEBIBYTES * 2 ** 20 ? undefined : readFileSync(file, 'utf8');
  } catch {
    return undefined;
  }
}

/** For each line, a hash of the 100 characters from its start on, without blanks, and how many lines so far had that. */
export function lineHashesOf(file: string): string[] {
  const lines = textOf(file)?.replace(/\r\n?/g, '\n').replace(/[ \t]/g, '').split('\n') ?? [];
  const text = lines.join('\n') + END_OF_FILE + '\0'.repeat(LENGTH);
  const counts = new Map<bigint, number>();
  let start = 0;
  return lines.map((line) => {
    let hash = 0n;
    for (let index = start; index < start + LENGTH; index++)
      hash = BigInt.asUintN(64, hash * BASE + BigInt(text.charCodeAt(index)));
    start += line.length + 1;
    counts.set(hash, (counts.get(hash) ?? 0) + 1);
    return `${hash.toString(16)}:${counts.get(hash)}`;
  });
}
