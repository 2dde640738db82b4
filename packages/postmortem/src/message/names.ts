import type { StatusTable } from '../status/table.ts';
import type { Mention } from './mention.ts';

/** Success is no failure, so it is not a mention. */
export function* namesIn(text: string, table: StatusTable): Generator<Mention> {
  for (const { 0: words, index: offset } of text.matchAll(/\b(?:cu|nv|nccl)\w{4,80}/gi)) {
    const [status] = table.named(words);
    if (status && status.code !== 0) yield { statuses: [status], by: 'name', offset, words };
  }
}

/** The first word that is shaped like a status, but is none that we know. */
export function unknownNameIn(text: string, table: StatusTable): string | undefined {
  for (const [word] of text.matchAll(/\b(?:cudaError[A-Z]|(?:CU|NV)[A-Z]{2,6}_(?:STATUS|ERROR)_)\w{1,80}/g)) {
    if (!table.has(word)) return word;
  }
  return undefined;
}
