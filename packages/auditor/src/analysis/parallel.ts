// OpenMP's parallel regions.
import type { Span, Tokens } from '@cuguard/cuda-source';
import { oncePer } from '../maps.ts';
import type { Unit } from '../project/project.ts';

/** The end of a block, a loop or a simple statement. */
function endOf(tokens: Tokens, from: number, limit: number): number {
  let at = from;
  while (tokens.at(at) === 'for') at = tokens.skip(at + 1);
  if (tokens.at(at) === '{') return tokens.skip(at);
  while (at < limit && tokens.at(at) !== ';') at = tokens.skip(at);
  return at;
}

const regionsIn = oncePer(
  ({ body }: Unit) => body,
  ({ source, body: { tokens, from, to } }): Span[] =>
    source.code.directives
      .filter(({ name, words }) => name === 'pragma' && words[0] === 'omp' && words[1] === 'parallel')
      .filter((directive) => directive.from > tokens.offset(from - 1) && directive.to < tokens.offset(to))
      .map((directive) => {
        const first = tokens.words.findIndex((_, at) => tokens.offset(at) >= directive.to);
        return { from: first, to: endOf(tokens, first, to) };
      }),
);

export const parallelRegionAround = (unit: Unit, index: number): Span | undefined =>
  regionsIn(unit).findLast(({ from, to }) => from <= index && index < to);
