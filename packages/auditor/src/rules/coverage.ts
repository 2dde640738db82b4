// Calls and launches that are in no body which could be read.
import { type Tokens, isWord, opensChevrons } from '@cuguard/cuda-source';
import { libraryOf } from '../project/project.ts';
import type { Source } from '../project/source.ts';

/** Outside functions, a library's name is in a declaration, or in the initial value of a variable. */
function isExpectedOutside(tokens: Tokens, index: number): boolean {
  const before = tokens.at(index - 1);
  if (isWord(before)) return before !== 'return' && before !== 'else';
  return /^(?:::|\*|\.|->)$/.test(before) || (tokens.unpaired.length === 0 && /^(?:[=(,\])]|[!=]=)$/.test(before));
}

function isSite(tokens: Tokens, index: number): boolean {
  const word = tokens.at(index);
  return word === '<' ? opensChevrons(tokens, index) : libraryOf(word) !== undefined && tokens.at(index + 1) === '(';
}

/** Their offsets. */
export function sitesOutsideBodies({ code }: Source): number[] {
  const [covered, outside] = [new Set<number>(), new Set<number>()];
  for (const { tokens, head, to } of code.bodies) {
    for (let index = head.from; index < to; index++) if (isSite(tokens, index)) covered.add(tokens.offset(index));
  }
  for (const tokens of code.readings) {
    tokens.words.forEach((word, index) => {
      if (!isSite(tokens, index) || covered.has(tokens.offset(index))) return;
      if (word === '<' || !isExpectedOutside(tokens, index)) outside.add(tokens.offset(index));
    });
  }
  return [...outside];
}
