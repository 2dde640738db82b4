import { type Body, type Span, type Step, isName } from '@cuguard/cuda-source';
import { formsOf, roundingDivisors } from '../analysis/grids.ts';
import { originsIn } from '../analysis/origins.ts';
import { sitesOf } from '../analysis/sites.ts';
import { occurrencesIn } from '../analysis/variables.ts';
import type { Finding } from '../finding.ts';
import { oncePer } from '../maps.ts';
import { isMember, parameterNames } from '../project/declarations.ts';
import type { Unit } from '../project/project.ts';
import type { Source } from '../project/source.ts';

const LONGEST_INDEX = 100;
const MOST_CALLERS = 20;
const LIMITS = /min|clamp|assert|check|require|guard|bound|range|valid|inside/i;
const NAMES_SIZE = /^(?:n|len|num\w*|\w*(?:size|count|length|elements|elems))$/i;

function compares({ tokens }: Body, index: number): boolean {
  const word = tokens.at(index);
  if (word !== '<' && word !== '>') return word === '<=' || word === '>=';
  const opener = word === '<' ? index : tokens.anglePartner(index);
  return tokens.at(index - 1) !== word && tokens.at(index + 1) !== word && !tokens.at(opener - 1).endsWith('_cast');
}

/** The expression at a token, if that may keep an index within bounds. */
function possibleBound(body: Body, step: Step, index: number): Span | undefined {
  const { tokens } = body;
  const word = tokens.at(index);
  // A test for the first thread of a block says nothing of the size of the grid.
  if (index === step.from && step.kind !== 'plain' && step.kind !== 'return')
    return /^threadIdx\.\w==0$/.test(tokens.spell(step)) ? undefined : step;
  const opener = isName(word) ? tokens.argumentsOf(index) : -1;
  const isMacro = index === step.from && word === word.toUpperCase();
  if (opener > 0 && (isMacro || LIMITS.test(word))) return tokens.inside(opener);
  const nearby = { from: Math.max(step.from, index - LONGEST_INDEX), to: Math.min(step.to, index + LONGEST_INDEX) };
  return compares(body, index) ? nearby : undefined;
}

function firstUnbounded(body: Body): Span | undefined {
  const { tokens, parameters = [] } = body;
  // Random states are made for each thread of the grid, however large that is.
  const isPointer = (parameter?: Span) => parameter && /^(?!.*State).*[*[]/.test(tokens.spell(parameter));
  const pointers = new Set(parameterNames(body).filter((_, position) => isPointer(parameters[position])));
  const originOf = originsIn(body);
  const bounded = new Set<string>();
  const axes =
    occurrencesIn(body)
      .get('threadIdx')
      ?.map((index) => `threadIdx.${tokens.at(index + 2)}`) ?? [];
  for (const step of body.flow.steps) {
    if (axes.slice(0, LONGEST_INDEX).every((axis) => bounded.has(axis))) break;
    for (let index = step.from; index < step.to; index++) {
      const bound = possibleBound(body, step, index);
      for (const part of bound ? originOf(bound).parts : []) bounded.add(part);
      if (!pointers.has(tokens.at(index)) || tokens.at(index + 1) !== '[' || isMember(tokens, index)) continue;
      const { from, to } = tokens.inside(index + 1);
      const { thread, block, indirect, parts } = originOf({ from, to: Math.min(to, from + LONGEST_INDEX) });
      if (thread && block && !indirect && !parts.some((part) => bounded.has(part))) return { from: index, to: to + 1 };
    }
  }
  return undefined;
}

/** Whether it may be launched through a pointer or by the driver. */
const isUsedOtherwise = ({ source, body }: Unit) =>
  body.tokens.slice(body.head).includes('extern') || usedNamesIn(source).has(body.name);

/** Those that stand anywhere but in a kernel's declaration. */
const usedNamesIn = oncePer(
  (source: Source) => source,
  ({ code }) => {
    const used = new Set<string>();
    code.code.words.forEach((word, index, words) => {
      if (words[index - 1] !== 'void' && words[index - 1] !== ')') used.add(word);
    });
    return used;
  },
);

/** Many kernels are only ever given a grid that fits. This completes the message, if there is reason to doubt that. */
function whyTooManyThreads(unit: Unit): string | undefined {
  const { project, body } = unit;
  const definition = project.definitionOf(unit);
  const callers = (definition ? project.callersOf(definition) : []).slice(0, MOST_CALLERS);
  const grids = callers
    .flatMap((each) => project.unitsOf(each))
    .flatMap((caller) =>
      sitesOf(caller).launches.flatMap(({ kernel, configuration: [grid] }) =>
        grid && caller.body.tokens.slice(kernel).includes(body.name) ? [{ ...caller, grid }] : [],
      ),
    );
  const rounded = grids.find((each) => roundingDivisors(each.body, each.grid).length > 0);
  if (rounded) return `its launch at ${rounded.source.placeOf(rounded.body, rounded.grid.from)} rounds the grid up`;
  if (callers.length === 0 && !isUsedOtherwise(unit)) return 'no launch in sight shows that the grid fits';
  if (grids.some((each) => formsOf(each.body, each.grid).some((form) => each.body.tokens.slice(form).includes('/'))))
    return undefined;
  const unused = parameterNames(body).find((name) => NAMES_SIZE.test(name) && !occurrencesIn(body).has(name));
  return unused && `${unused} is never used to bound it`;
}

/** At most one for a kernel, since one guard is usually all that it lacks. */
export function unguardedIndex(unit: Unit): Finding[] {
  const { source, body } = unit;
  const { tokens } = body;
  const access =
    tokens.slice(body.head).includes('__global__') && tokens.slice(body).includes('blockIdx') && firstUnbounded(body);
  const reason = access && whyTooManyThreads(unit);
  if (!access || !reason) return [];
  const message = `${tokens.spell(access).slice(0, 100)} uses a global thread index with no bound, and ${reason}`;
  return [source.finding('unguarded-index', body, access, message)];
}
