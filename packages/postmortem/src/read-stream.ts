import { InputError, textOf } from '@cuguard/core';
import { isElf } from './dump/elf.ts';
import { LARGEST_TEXT_MEBIBYTES } from './limits.ts';

/** Standard input as text. It stops at the limit, since a pipe need never end. */
export async function readStream(stream: AsyncIterable<Uint8Array>): Promise<string> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of stream) {
    size += chunk.length;
    if (size > LARGEST_TEXT_MEBIBYTES * 2 ** 20) {
      throw new InputError(`cannot read standard input: it is larger than ${LARGEST_TEXT_MEBIBYTES} MiB`);
    }
    chunks.push(chunk);
  }
  const bytes = Buffer.concat(chunks);
  if (isElf(bytes)) throw new InputError('a dump cannot be read from standard input. Give the name of its file.');
  return textOf(bytes);
}
