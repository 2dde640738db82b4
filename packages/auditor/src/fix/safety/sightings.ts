// Follows a call's output through variables and arguments. Each use must have a form that cannot show a failure.
import { type Span, type Step, isName } from '@cuguard/cuda-source';
import { isAssignment } from '../../analysis/assignments.ts';
import { calleesAround, positionAmong } from '../../analysis/expression.ts';
import { meaningsAt } from '../../analysis/meanings.ts';
import { type Call, type LaunchSite, sitesOf } from '../../analysis/sites.ts';
import { occurrencesIn } from '../../analysis/variables.ts';
import { MOST_STEPS } from '../../limits.ts';
import { addTo, oncePer, remember } from '../../maps.ts';
import { parameterNames, startOfName } from '../../project/declarations.ts';
import type { Project, Unit } from '../../project/project.ts';
import { kindOf } from './call-kinds.ts';
import { callersOf } from './callers.ts';
import { branchEnds } from './endings.ts';
import { stepsUnder } from './handling.ts';
import { declarationAt, declarationOf, isLoopVariable, pathAt, selectorsAfter } from './variables.ts';
import { type Spot, filesNaming, filesSharing, placeOf, spotsOf } from './names.ts';

const LONGEST_TRAIL = 8;
const PRINTS = /printf$|^(?:sizeof|assert|puts)$/;
const KEEPS_OR_CHOOSES = /^(?:f?min|f?max|clamp|swap|exchange|count|find|(?:all|any|none)_of)/i;
const BUILT_IN = /^(?:threadIdx|blockIdx|blockDim|gridDim)$/;
const DEREFERENCES = /^mem(?:cpy|set|move)$/;

interface Trail {
  /** Whether the output is a pointer or a handle, which a program cannot use once its call has failed. */
  isHandle: boolean;
  /** How many subscripts lead from the variable to the output. One more looks at what that points to. */
  subscripts: number;
  depth: number;
}

/** The place at which the program may see that the call has failed. */
interface Sighting {
  seenAt: string;
}

/** "relies" is a use that only works after a success, so what follows it does not matter. */
type Verdict = 'relies' | 'harmless' | Sighting;

const seenAt = (spot: Spot) => ({ seenAt: placeOf(spot) });

/** As in "if (p) cudaFree(p);", with or without "p = nullptr;". */
function onlyGuardsRelease({ body }: Unit, test: Step): boolean {
  const guarded = stepsUnder(body, test).map((step) => body.tokens.slice(step));
  const releases = (words: string[]) => words.some((word) => kindOf(word) === 'release');
  const tested = body.tokens.slice(test);
  const resets = (words: string[]) =>
    /^(?:0|NULL|nullptr)$/.test(words.at(-1) ?? '') && tested.includes(words.at(-3) ?? '');
  return guarded.some(releases) && guarded.every((words) => releases(words) || resets(words));
}

function verdictOnArgument(spot: Spot, callee: number, trail: Trail): Verdict | undefined {
  const { project, body } = spot.unit;
  const name = body.tokens.at(callee);
  if (PRINTS.test(name)) return 'harmless';
  if (DEREFERENCES.test(name)) return trail.isHandle ? 'relies' : 'harmless';
  if (declarationAt(body, callee)) return undefined;
  const position = positionAmong(body.tokens, body.tokens.argumentsOf(callee), spot.index);
  const units = meaningsAt(spot.unit, callee).definitions.flatMap((each) => project.unitsOf(each));
  // A function from outside passes a value on only through its result, unless it keeps the value or chooses by it.
  if (units.length === 0)
    return KEEPS_OR_CHOOSES.test(name) || /^(?:\.|->)$/.test(body.tokens.at(callee - 1)) ? seenAt(spot) : undefined;
  const verdicts = units.map((unit) => {
    const parameter = parameterNames(unit.body)[position];
    return parameter ? follow(unit, parameter, unit.body.flow.entry, deeper(trail)) : undefined;
  });
  const isFollowed = units.every((unit) => position < (unit.body.parameters?.length ?? 0));
  return verdicts.find(Boolean) ?? (isFollowed ? 'harmless' : seenAt(spot));
}

/** A kernel faults on a null pointer, unless that is optional, as in "if (scratch) ...". */
function verdictOnLaunch(spot: Spot, launch: LaunchSite, trail: Trail): Verdict {
  const { project, source, body } = spot.unit;
  const { tokens } = body;
  const opener = tokens.partner(launch.to - 1);
  if (spot.index < opener) return 'relies';
  const name = tokens.at(tokens.calleeOf(launch.kernel.to));
  const kernels = project.resolve(name, source.path).flatMap((each) => project.unitsOf(each));
  const sightings = kernels.map((kernel) => {
    const parameter = parameterNames(kernel.body)[positionAmong(tokens, opener, spot.index)];
    return parameter ? follow(kernel, parameter, kernel.body.flow.entry, deeper(trail)) : undefined;
  });
  return sightings.find(Boolean) ?? 'relies';
}

const deeper = (trail: Trail) => ({ ...trail, depth: trail.depth + 1 });

const sitesByStep = oncePer(
  ({ body }: Unit) => body,
  (unit) => {
    const { calls, launches } = sitesOf(unit);
    const sites = new Map<Step, (Call | LaunchSite)[]>();
    for (const site of [...launches, ...calls]) addTo(sites, site.step, site);
    return sites;
  },
);

/** Judges one mention of an output. */
function verdictOn(spot: Spot, trail: Trail): Verdict {
  const { unit, index } = spot;
  const { body } = unit;
  const { tokens } = body;
  const path = pathAt(tokens, index);
  if (declarationAt(body, index) || tokens.at(index + 1) === '(' || BUILT_IN.test(tokens.at(path.from)))
    return 'harmless';
  if (isLoopVariable(body, index)) return 'harmless';
  const selectors = selectorsAfter(tokens, index);
  const isFollowed = selectors.subscripts > trail.subscripts || selectors.next === '->';
  if (trail.isHandle && (isFollowed || (tokens.at(path.from - 1) === '*' && trail.subscripts === 0))) return 'relies';
  if (isAssignment(tokens.at(path.to)) || /^\.(?:re)?size$/.test(tokens.at(path.to) + tokens.at(path.to + 1)))
    return 'harmless';
  return verdictOnValue(spot, path, { ...trail, subscripts: Math.max(0, trail.subscripts - selectors.subscripts) });
}

/** A function that nothing here calls may be called from outside. */
function verdictOnResult(spot: Spot, trail: Trail): Verdict {
  const { project, body } = spot.unit;
  const definition = body.kind === 'function' ? project.definitionOf(spot.unit) : undefined;
  const callers = definition && callersOf(project, definition);
  if (!callers || callers.calls.length === 0 || callers.addresses.length > 0 || callers.isUsedOutside())
    return seenAt(spot);
  for (const call of callers.calls) {
    const { tokens } = call.unit.body;
    const value = { from: startOfName(tokens, call.index), to: tokens.skip(tokens.argumentsOf(call.index)) };
    const verdict = verdictOnValue(call, value, deeper(trail));
    if (typeof verdict === 'object') return verdict;
  }
  return 'harmless';
}

/** Judges what a statement does with the output. `path` is the variable or the call that gives it. */
function verdictOnValue(spot: Spot, path: Span, trail: Trail): Verdict {
  const { unit, index } = spot;
  const { body } = unit;
  const { tokens } = body;
  const step = body.flow.stepAt(index);
  if (!step || trail.depth > LONGEST_TRAIL) return seenAt(spot);
  const site = sitesByStep(unit)
    .get(step)
    ?.find(({ from, to }) => from <= index && index < to);
  const decides = [tokens.at(path.from - 1), tokens.at(path.to)].some((word) => /^(?:[!?]|[!=]=|\|\||&&)$/.test(word));
  if (site && !decides) return trail.isHandle && 'chevrons' in site ? verdictOnLaunch(spot, site, trail) : 'harmless';
  if (step.kind === 'if' && onlyGuardsRelease(unit, step)) return 'harmless';
  const testsForNull =
    tokens.at(path.from - 1) === '!' || tokens.at(path.to) === '==' || tokens.at(path.from - 1) === '==';
  if (step.kind === 'if' && trail.isHandle && testsForNull && branchEnds(unit, step, 'if')) return 'relies';
  if (decides || tokens.slice(step).includes('?')) return seenAt(spot);
  if (step.kind === 'return' && path.to === step.to) return verdictOnResult(spot, trail);
  if (path.to === step.to && isLoopVariable(body, path.from - 2)) {
    const element = { ...deeper(trail), subscripts: Math.max(0, trail.subscripts - 1) };
    return follow(unit, tokens.at(path.from - 2), step, element) ?? 'harmless';
  }
  if (step.kind !== 'plain') return seenAt(spot);
  if (/\b(?:cout|cerr|clog)</.test(tokens.spell(step))) return 'harmless';

  for (const callee of calleesAround(tokens, index, step)) {
    const verdict = verdictOnArgument(spot, callee, trail);
    if (verdict) return verdict;
  }
  // What is left is a copy, or a value computed from it. Another variable then carries the failure.
  const outer = tokens.outermost({ from: step.from, to: index });
  const operator = outer.findLast((at) => isAssignment(tokens.at(at)) || declarationAt(body, at - 1) !== undefined);
  const target = operator === undefined ? undefined : outer.findLast((at) => at < operator && isName(tokens.at(at)));
  if (target === undefined) return body.kind === 'macro' ? seenAt(spot) : 'harmless';
  return followVariable({ unit, index: target }, deeper(trail)) ?? 'harmless';
}

/** Where a variable gets another name, as in "T& r = p" and "q = &p", or where a macro names it. */
function hiddenUseOf({ project, source, body }: Unit, name: string): number | undefined {
  const { tokens } = body;
  const isAliased = (index: number) =>
    tokens.at(index + 1) === ';' &&
    (tokens.match(index - 2, '=', '&') || (tokens.at(index - 1) === '=' && tokens.at(index - 3) === '&'));
  const namesIt = (word: string) =>
    project.visible(word, source.path).some(({ kind, mentions }) => kind === 'macro' && mentions.includes(name));
  const occurrences = occurrencesIn(body);
  return occurrences.get(name)?.find(isAliased) ?? [...occurrences].find(([word]) => namesIt(word))?.[1][0];
}

/** Walks every path from a step, until one relies on the variable. */
function follow(unit: Unit, name: string, start: Step, trail: Trail): Sighting | undefined {
  const { body } = unit;
  const mentions = new Map<Step | undefined, Spot[]>();
  for (const index of occurrencesIn(body).get(name) ?? []) {
    const inner = body.family.findLast(({ from, to }) => from <= index && index < to) ?? body;
    // A lambda may run at any time, so its mentions belong to no step.
    addTo(mentions, inner === body ? body.flow.stepAt(index) : undefined, { unit: { ...unit, body: inner }, index });
  }
  const hidden = hiddenUseOf(unit, name);
  if (hidden !== undefined) return seenAt({ unit, index: hidden });
  const waiting = new Set([undefined, ...start.next]);
  for (const step of waiting) {
    if (waiting.size > MOST_STEPS) return seenAt({ unit, index: start.from });
    const verdicts = mentions.get(step)?.map((spot) => verdictOn(spot, trail)) ?? [];
    const seen = verdicts.find((each) => typeof each === 'object');
    if (seen) return seen;
    if (!verdicts.includes('relies')) for (const next of step?.next ?? []) waiting.add(next);
  }
  return undefined;
}

const sightingsIn = oncePer(
  (project: Project) => project,
  () => new Map<string, Sighting | undefined>(),
);

/** A member or a global can be read at any time, so every mention of its name is judged. */
function followEverywhere({ project, source }: Unit, name: string, trail: Trail): Sighting | undefined {
  const key = `${name} ${trail.isHandle} ${trail.subscripts} ${source.path}`;
  return remember(sightingsIn(project), key, () => {
    sightingsIn(project).set(key, undefined); // for a copy that comes back to it
    const declaresExtern = (file: string) =>
      new RegExp(`\\bextern\\b[^;{]*\\b${name}\\b`).test(project.source(file).code.text);
    const files = new Set([
      ...filesSharing(project, name, source.path),
      ...filesNaming(project, name).filter(declaresExtern),
    ]);
    for (const file of files) {
      for (const spot of spotsOf(project, file, name)) {
        const isShadowed =
          pathAt(spot.unit.body.tokens, spot.index).from === spot.index && declarationOf(spot.unit.body, spot.index);
        const verdict = isShadowed ? 'harmless' : verdictOn(spot, trail);
        if (typeof verdict === 'object') return verdict;
      }
    }
    return undefined;
  });
}

/** `written` is a name in the variable that has just been given the output. */
export function followVariable(written: Spot, given: Trail): Sighting | undefined {
  const { unit } = written;
  const { body } = unit;
  const { tokens } = body;
  const path = pathAt(tokens, written.index);
  const trail = { ...given, subscripts: given.subscripts + selectorsAfter(tokens, path.last).subscripts };
  const step = body.flow.stepAt(written.index);
  const declaration = declarationOf(body, path.from);
  if (!step || (tokens.at(path.from - 1) === '*' && !declarationAt(body, path.from))) return seenAt(written);
  if (declaration && path.last === path.from) {
    const { isParameter, isReference, isStatic } = declaration;
    if (isReference === true || (isParameter && path.to > path.from + 1)) return seenAt(written);
    return follow(unit, tokens.at(path.from), isStatic ? body.flow.entry : step, trail);
  }
  const owner = path.last === path.from ? body.lineage.find((each) => declarationOf(each, path.from)) : undefined;
  if (owner) return follow({ ...unit, body: owner }, tokens.at(path.from), owner.flow.entry, trail); // it is captured
  return followEverywhere(unit, tokens.at(path.last), trail);
}
