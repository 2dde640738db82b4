// OpenMP's parallel regions.
import { type Body, type Span, type Step, guardsOf } from '@cuguard/cuda-source';
import { oncePer } from '../maps.ts';
import type { Unit } from '../project/project.ts';

/** The end of the block, loop or other statement that starts at a token. */
function endOf({ tokens, flow }: Body, first: number): number {
  if (tokens.at(first) === '{') return tokens.skip(first);
  const isInside = (step: Step) =>
    guardsOf(step).some(({ condition }) => condition.from > first && condition.from < tokens.skip(first + 1));
  return (flow.steps.findLast(isInside) ?? flow.stepAt(first))?.to ?? first;
}

/** Makes a search for the innermost statement around a token that has one of these directives. */
function regionsOf(...directives: string[]) {
  const regionsIn = oncePer(
    ({ body }: Unit) => body,
    ({ source, body }): Span[] =>
      source.code.directives
        .filter(({ name, words }) => name === 'pragma' && words[0] === 'omp' && directives.includes(words[1] ?? ''))
        .filter(({ from }) => from > body.tokens.offset(body.from - 1) && from < body.tokens.offset(body.to))
        .map(({ from }) => body.tokens.words.findIndex((_, at) => body.tokens.offset(at) > from))
        .map((first) => ({ from: first, to: endOf(body, first) })),
  );
  return (unit: Unit, index: number): Span | undefined =>
    regionsIn(unit).findLast(({ from, to }) => from <= index && index < to);
}

export const parallelRegionAround = regionsOf('parallel');

/** The part of a parallel region that only one of its threads runs. */
export const singleRegionAround = regionsOf('master', 'masked', 'single');
