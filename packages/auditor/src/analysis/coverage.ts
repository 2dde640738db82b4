// Calls and launches that are in no body which could be read.
import { type Span, type Tokens, isWord, opensChevrons } from '@cuguard/cuda-source';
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

function sitesIn(tokens: Tokens, { from, to }: Span): number[] {
  const sites: number[] = [];
  for (let index = from; index < to; index++) if (isSite(tokens, index)) sites.push(index);
  return sites;
}

/** Their offsets. */
export function sitesOutsideBodies({ code }: Source): number[] {
  const outside = new Set(
    code.readings.flatMap(({ tokens, rest }) =>
      rest
        .flatMap((span) => sitesIn(tokens, span))
        .filter((index) => tokens.at(index) === '<' || !isExpectedOutside(tokens, index))
        .map((index) => tokens.offset(index)),
    ),
  );
  // Another reading may have made sense of it.
  for (const body of outside.size > 0 ? code.bodies : [])
    for (const index of sitesIn(body.tokens, body)) outside.delete(body.tokens.offset(index));
  return [...outside];
}
