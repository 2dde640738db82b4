import path from 'node:path';
import { InputError } from '@cuguard/core';

/** Files that differ only in their ending, such as ops.cu and ops.cuh, share one generated header. */
export interface Group {
  /** That header's path below kernels/, without its ending. */
  name: string;
  files: string[];
}

const safe = (part: string) => part.replace(/[^\p{L}\p{M}\p{N}_ .+-]/gu, '_');

/** A header takes the name of its files, and of as many of their folders as it takes to tell it from the others. */
export function groupFiles(files: string[]): Group[] {
  const byStem = new Map<string, string[]>();
  for (const file of [...new Set(files)].sort()) {
    const { dir, name } = path.parse(file);
    byStem.set(path.join(dir, name), [...(byStem.get(path.join(dir, name)) ?? []), file]);
  }
  const stems = [...byStem].map(([stem, grouped]) => ({
    parts: stem.split(path.sep).filter(Boolean).map(safe),
    grouped,
  }));
  const tail = (parts: string[], length: number) => parts.slice(-length).join('/');
  return stems.map(({ parts, grouped }) => {
    let rivals = stems.filter((other) => other.parts !== parts);
    for (let length = 1; length <= parts.length; length++) {
      rivals = rivals.filter((other) => tail(other.parts, length) === tail(parts, length));
      if (rivals.length === 0) return { name: tail(parts, length), files: grouped };
    }
    throw new InputError(`${grouped[0]} and ${rivals[0]?.grouped[0]} would get the same header. Rename one of them.`);
  });
}

/** "ops_cu" for "ops". The ending keeps it apart from a kernel that is named as its file is. */
export function namespaceOf({ name }: Group): string {
  const words =
    name.replace(/[^ -~]/gu, (character) => `u${character.codePointAt(0)?.toString(16)}`).match(/[A-Za-z0-9]+/g) ?? [];
  return `${words.join('_').replace(/^(?=\d|$)/, 'file')}_cu`;
}
