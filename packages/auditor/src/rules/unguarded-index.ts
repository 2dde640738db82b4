import { type Body, type Span, type Step, isName } from '@cuguard/cuda-source';
import { AXES, equalsOf, extentOf, spell } from '../analysis/extents.ts';
import { roundingDivisors } from '../analysis/grids.ts';
import { type KernelLaunches, launchesOf } from '../analysis/kernel-launches.ts';
import { originsIn } from '../analysis/origins.ts';
import { occurrencesIn } from '../analysis/variables.ts';
import type { Problem } from '../finding.ts';
import { isMember, parameterNames } from '../project/declarations.ts';
import type { Unit } from '../project/project.ts';
import { type Rule, quote } from './rule.ts';

export const unguardedIndex: Rule = {
  id: 'unguarded-index',
  level: 'warning',
  summary: 'A global thread index is used on a pointer with no bound.',
  checkBody,
};

const LONGEST_INDEX = 100;
const LIMITS =
  /^(?:[fuil]*minf?|minimum|clamp\w*|assert\w*|check\w*|requires?|guard\w*|bound(?:s|ed)?|(?:in)?range|(?:is)?valid\w*|inside|inbounds)$/;
const NAMES_SIZE = /^(?:n|len|num\w*|\w*(?:size|count|length|elements|elems))$/i;

/** Whether one of the words that make up a name says so: "in_range" and "clampIndex" do, and "luminance" does not. */
function namesALimit(name: string): boolean {
  return name.split(/[_\d]+|(?<=[a-z])(?=[A-Z])/).some((word) => LIMITS.test(word.toLowerCase()));
}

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
  if (opener > 0 && (isMacro || namesALimit(word))) return tokens.inside(opener);
  const nearby = { from: Math.max(step.from, index - LONGEST_INDEX), to: Math.min(step.to, index + LONGEST_INDEX) };
  return compares(body, index) ? nearby : undefined;
}

/** For each axis of the grid, the first access whose index nothing bounds along that axis. */
function unboundedAccesses(body: Body): Map<string, Span> {
  const { tokens, parameters = [] } = body;
  // Random states are made for each thread of the grid, however large that is.
  const isPointer = (parameter?: Span) => parameter && /^(?!.*State).*[*[]/.test(tokens.spell(parameter));
  const pointers = new Set(parameterNames(body).filter((_, position) => isPointer(parameters[position])));
  const originOf = originsIn(body);
  const accesses = new Map<string, Span>();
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
      const free = thread && block && !indirect ? parts.filter((part) => !bounded.has(part)) : [];
      for (const axis of AXES) {
        const threads = parts.includes(`threadIdx.${axis}`) ? [axis] : AXES;
        const isFree = free.includes(`blockIdx.${axis}`) && threads.some((each) => free.includes(`threadIdx.${each}`));
        if (isFree && !accesses.has(axis)) accesses.set(axis, { from: index, to: to + 1 });
      }
    }
  }
  return accesses;
}

/** Many kernels are only ever given a grid that fits. This completes the message, if there is reason to doubt that. */
function whyTooManyThreads({ body }: Unit, axis: string, { launches, hasOthers }: KernelLaunches): string | undefined {
  if (launches.length === 0 && !hasOthers) return 'no launch in sight shows that the grid fits';
  const extents = launches.map((launch) => {
    const extent = extentOf(launch.grid, axis);
    return { launch, forms: typeof extent === 'object' ? equalsOf(extent) : [] };
  });
  const rounded = extents.find(({ forms }) => forms.some((form) => roundingDivisors(form.unit.body, form).length > 0));
  if (rounded) {
    const { unit, from } = rounded.launch.grid;
    return `its launch at ${unit.source.placeOf(unit.body, from)} rounds the grid up`;
  }
  // A grid fits if it is an exact quotient, or if it is the size itself.
  const isSizedBy = (position: number) =>
    extents.some(({ launch, forms }) => {
      const given = launch.arguments[position];
      return (
        forms.length === 0 || forms.some((form) => spell(form).includes('/') || (given && spell(form) === spell(given)))
      );
    });
  const unused = parameterNames(body).find(
    (name, position) => NAMES_SIZE.test(name) && !occurrencesIn(body).has(name) && !isSizedBy(position),
  );
  return unused && `${unused} is never used to bound it`;
}

/** At most one for a kernel, since one guard is usually all that it lacks. */
function checkBody(unit: Unit): Problem[] {
  const { source, body } = unit;
  const { tokens } = body;
  if (!tokens.slice(body.head).includes('__global__') || !tokens.slice(body).includes('blockIdx')) return [];
  const accesses = unboundedAccesses(body);
  const launches = accesses.size > 0 ? launchesOf(unit) : undefined;
  for (const [axis, access] of accesses) {
    const reason = launches && whyTooManyThreads(unit, axis, launches);
    if (!reason) continue;
    const message = `${quote(unit, access)} uses a global thread index with no bound along ${axis}, and ${reason}`;
    return [source.problem(body, access, message)];
  }
  return [];
}
