// The launches of a kernel, be they direct or through a helper that is given the kernel.
import { type Span, isName } from '@cuguard/cuda-source';
import { parameterNames } from '../project/declarations.ts';
import type { Unit } from '../project/project.ts';
import { handlingOf } from './function-values.ts';
import { meaningsAt } from './meanings.ts';
import { sitesOf } from './sites.ts';
import { usesOf } from './uses.ts';
import { occurrencesIn } from './variables.ts';

const MOST_LAUNCHES = 64;
const DEEPEST_HELPER = 3;
const LAUNCHES_BY_POINTER = /^cudaLaunch(?:Cooperative)?Kernel$/;

/** An expression in some function. If that is a helper, `call` has the arguments that it was given. */
export interface Value extends Span {
  unit: Unit;
  call?: Value[] | undefined;
}

export interface KernelLaunch {
  grid: Value;
  block: Value;
  /** The kernel's own, as far as they are written out. */
  arguments: Value[];
}

export interface KernelLaunches {
  launches: KernelLaunch[];
  /** Whether it is also used in a way that could not be followed to a launch. */
  hasOthers: boolean;
}

/** For a helper's parameter, the argument that it was given. */
export function argumentFor(value: Value): Value | undefined {
  const { body } = value.unit;
  const name = value.to === value.from + 1 ? body.tokens.at(value.from) : '';
  return isName(name) ? value.call?.[parameterNames(body.outermost).indexOf(name)] : undefined;
}

/** Splits at commas, but not at those of template arguments. */
function argumentsAt(unit: Unit, opener: number, call: Value[] | undefined): Value[] {
  const { tokens } = unit.body;
  const { from, to } = tokens.inside(opener);
  const values: Value[] = [];
  let start = from;
  for (let index = from; index <= to; index = tokens.skip(index)) {
    if (tokens.at(index) === '<' && tokens.anglePartner(index) > 0) index = tokens.anglePartner(index);
    if (index < to && tokens.at(index) !== ',') continue;
    if (index > start) values.push({ unit, call, from: start, to: index });
    start = index + 1;
  }
  // A helper that ends with "args..." or __VA_ARGS__ passes on the rest of its own.
  const last = values.at(-1);
  const isPack = last && /^(?:\.\.\.|__VA_ARGS__)$/.test(tokens.at(last.to - 1));
  const rest = isPack && call?.slice((unit.body.outermost.parameters?.length ?? 1) - 1);
  return rest ? [...values.slice(0, -1), ...rest] : values;
}

/** `at` names the kernel. Undefined if no launch was found for it. */
function launchesThrough(unit: Unit, at: number, call: Value[] | undefined, depth: number): KernelLaunch[] | undefined {
  const { project, body } = unit;
  const { tokens } = body;
  const direct = sitesOf(unit).launches.find(({ kernel }) => kernel.from <= at && at < kernel.to);
  if (direct) {
    const [grid, block] = direct.configuration.map((span) => ({ unit, call, ...span }));
    const given = direct.hasArguments ? argumentsAt(unit, tokens.partner(direct.to - 1), call) : [];
    return grid && block && [{ grid, block, arguments: given }];
  }
  const name = { from: at, to: at + 1 };
  const handling = handlingOf(tokens, name, body.flow.stepAt(at) ?? name);
  if (handling.kind === 'unused') return [];
  if (handling.kind !== 'argument' || depth > DEEPEST_HELPER) return undefined;
  const callee = tokens.at(handling.callee);
  const given = argumentsAt(unit, tokens.argumentsOf(handling.callee), call);
  const [, grid, block] = given;
  if (LAUNCHES_BY_POINTER.test(callee)) return grid && block && [{ grid, block, arguments: [] }];
  if (/^cuda(?:Func|Occupancy)/.test(callee)) return [];

  const position = given.findIndex((each) => each.unit === unit && each.from <= at && at < each.to);
  const helpers = meaningsAt(unit, handling.callee).definitions.flatMap((each) => project.unitsOf(each));
  const found = helpers.flatMap((helper) =>
    (occurrencesIn(helper.body).get(parameterNames(helper.body)[position] ?? '') ?? []).flatMap((use) => {
      const inner = helper.body.family.findLast(({ from, to }) => from <= use && use < to) ?? helper.body;
      return launchesThrough({ ...helper, body: inner }, use, given, depth + 1) ?? [];
    }),
  );
  return found.length > 0 ? found : undefined;
}

/** `unit` is the kernel. */
export function launchesOf(unit: Unit): KernelLaunches {
  const { project, body } = unit;
  const definition = project.definitionOf(unit);
  // The driver finds an extern "C" kernel by its name.
  const result: KernelLaunches = { launches: [], hasOthers: body.tokens.slice(body.head).includes('extern') };
  for (const { inBodies, outside } of definition ? usesOf(project, definition) : []) {
    result.hasOthers ||= outside.length > 0;
    for (const [use] of inBodies) {
      const launches = use && launchesThrough(use, use.at, undefined, 0);
      if (launches) result.launches.push(...launches);
      else result.hasOthers = true;
    }
    if (result.launches.length > MOST_LAUNCHES) return { ...result, hasOthers: true };
  }
  return result;
}
