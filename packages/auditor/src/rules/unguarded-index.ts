import { type Body, type Span, isName } from '@cuguard/cuda-source';
import { type Origin, originsIn } from '../analysis/origins.ts';
import type { Finding } from '../finding.ts';
import { isMember, parameterNames } from '../project/declarations.ts';
import type { Unit } from '../project/project.ts';

const LONGEST_INDEX = 100;
const LIMITS = /min|clamp|assert|check|require|guard|bound|range|valid|inside/i;

const isGlobal = ({ thread, block }: Origin) => thread && block;

/** The expression at a token, if that may keep an index within bounds. */
function possibleBound({ tokens, flow }: Body, index: number): Span | undefined {
  const step = flow.stepAt(index);
  const word = tokens.at(index);
  if (!step) return undefined;
  if (index === step.from && (step.kind === 'if' || step.kind === 'test')) return step;
  const opener = isName(word) ? tokens.argumentsOf(index) : -1;
  const isMacro = index === step.from && word === word.toUpperCase();
  if (opener > 0 && (isMacro || LIMITS.test(word))) return tokens.inside(opener);
  const isAngle = (word === '<' || word === '>') && ![index - 1, index + 1].some((each) => tokens.at(each) === word);
  const compares =
    (isAngle && !/_cast$/.test(tokens.at(tokens.anglePartner(index) - 1)) && !/_cast$/.test(tokens.at(index - 1))) ||
    /^[<>]=$/.test(word);
  return compares
    ? { from: Math.max(step.from, index - LONGEST_INDEX), to: Math.min(step.to, index + LONGEST_INDEX) }
    : undefined;
}

/** At most one for a kernel, since one guard is usually all that it lacks. */
export function unguardedIndex({ source, body }: Unit): Finding[] {
  const { tokens, parameters = [] } = body;
  if (!tokens.slice(body.head).includes('__global__') || !tokens.slice(body).includes('blockIdx')) return [];
  const isPointer = (position: number) =>
    parameters[position] && tokens.slice(parameters[position]).some((word) => word === '*' || word === '[');
  const pointers = new Set(parameterNames(body).filter((_, position) => isPointer(position)));
  const originOf = originsIn(body);
  const bounded = new Set<string>();
  for (let index = body.from; index < body.to; index++) {
    const bound = possibleBound(body, index);
    const limited = bound && originOf(bound);
    // A test of the thread alone, such as for the first of a block, says nothing of the size of the grid.
    if (limited?.block) for (const part of limited.parts) bounded.add(part);

    const name = tokens.at(index);
    if (!pointers.has(name) || tokens.at(index + 1) !== '[' || isMember(tokens, index)) continue;
    const subscript = tokens.inside(index + 1);
    const origin = originOf({ from: subscript.from, to: Math.min(subscript.to, index + LONGEST_INDEX) });
    if (!isGlobal(origin) || origin.indirect || origin.parts.some((part) => bounded.has(part))) continue;
    const span = { from: index, to: subscript.to + 1 };
    const message = `${tokens.spell(span).slice(0, 100)} uses a global thread index, and nothing before it compares that with a size`;
    return [source.finding('unguarded-index', body, span, message)];
  }
  return [];
}
