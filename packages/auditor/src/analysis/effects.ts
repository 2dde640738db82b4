// What a call of one of the repository's functions or macros does to CUDA's last error.
import type { Effect } from '../effect.ts';
import type { Problem } from '../finding.ts';
import { DEEPEST_CALL } from '../limits.ts';
import { oncePer, remember } from '../maps.ts';
import { parameterNames } from '../project/declarations.ts';
import type { Project, Unit } from '../project/project.ts';
import { CHEVRONS, type Definition } from '../project/summary.ts';
import { flawIn } from './definitions.ts';
import { type Event, READERS, eventsOf } from './events.ts';
import { declaresAt } from './locals.ts';
import { meaningsAt } from './meanings.ts';
import { whenChosen } from './optional.ts';
import { isOutsideCheck, mayNameOutsideCheck } from './outside-checks.ts';
import { isAboutStatus } from './paths.ts';
import { walk } from './walk.ts';

const NONE: Effect = { launches: false, reads: undefined, flaws: [] };

const memoryOf = oncePer(
  (project: Project) => project,
  (project) => {
    const outside = [...project.summaries.values()]
      .flatMap(({ definitions }) => definitions.flatMap(({ mentions }) => mentions))
      .filter(mayNameOutsideCheck);
    return {
      depth: 0,
      effects: new Map<Definition, Effect>(),
      mayRead: project.leadingTo([...READERS, ...outside]),
      mayLaunch: project.leadingTo([CHEVRONS]),
    };
  },
);

export function effectOfBody(unit: Unit): Effect {
  const { body } = unit;
  const { all, readsLastError } = eventsOf(unit);
  const effect = { ...NONE, launches: all.some(({ kind }) => kind === 'launch') };
  if (!readsLastError) return effect;
  // What reads the last error only after some call has failed is no check of a launch on any path.
  const isOrdinaryCheck = ({ kind, at }: Event) => {
    const guard = body.flow.stepAt(at)?.guard;
    return (kind === 'check' || kind === 'partial') && !(guard && isAboutStatus(body.tokens, guard.condition));
  };
  const outcome = walk(unit, undefined);
  switch (outcome.kind) {
    case 'checked':
      return { ...effect, reads: outcome.isReturned ? 'return' : 'check', flaws: outcome.flaws };
    case 'optional':
      return body.name
        ? { ...effect, reads: 'check', flaws: [flawIn(unit, `reads the last error only ${outcome.when}`)] }
        : { ...effect, reads: 'partial' };
    case 'cleared':
      // One that clears the error under a condition is handling a failure of its own.
      return body.flow.stepAt(outcome.at)?.guard ? effect : { ...effect, reads: 'clear' };
    default:
      return all.some(isOrdinaryCheck) ? { ...effect, reads: 'partial' } : effect;
  }
}

const isCheck = ({ reads }: Effect) => reads === 'check' || reads === 'return';

/** Of effects that different builds have, the one that comes nearest to a sound check. */
function bestEffect(effects: Effect[]): Effect {
  const checks = effects.filter(isCheck);
  const best = checks.find(({ flaws }) => flaws.length === 0) ?? checks[0] ?? effects.find(({ reads }) => reads);
  return { ...(best ?? NONE), launches: effects.some(({ launches }) => launches) };
}

export function effectOf(project: Project, definition: Definition): Effect {
  const memory = memoryOf(project);
  const matters = (name: string) => memory.mayRead.has(name) || memory.mayLaunch.has(name);
  // A kernel has a last error of its own.
  if (definition.isKernel || memory.depth > DEEPEST_CALL || !definition.mentions.some(matters)) return NONE;
  return remember(memory.effects, definition, () => {
    memory.effects.set(definition, NONE); // for one that comes back to itself
    memory.depth++;
    const effect = bestEffect(project.unitsOf(definition).map(effectOfBody));
    memory.depth--;
    return effect;
  });
}

/** The flaws of a check that has an empty twin, which builds get by default. */
function vanishingOf(project: Project, definitions: Definition[]): Problem[] {
  const others = definitions.filter((each) => !isCheck(effectOf(project, each)));
  const conditions = definitions.filter((each) => !others.includes(each)).map((each) => whenChosen(each, definitions));
  if (conditions.includes(undefined)) return [];
  const flaw = `reads the last error only ${conditions[0]}: this is the definition that other builds get`;
  return others.flatMap((each) => project.unitsOf(each)).map((unit) => flawIn(unit, flaw));
}

/** Whether no build can have both, since one is a macro, or they are under #if and have the same parameters. */
function areTwins(project: Project, one: Definition, other: Definition): boolean {
  if (one.kind === 'macro' || other.kind === 'macro') return true;
  const signatureOf = (definition: Definition) =>
    project
      .unitsOf(definition)
      .slice(0, 1)
      .flatMap(({ body }) => {
        const names = parameterNames(body);
        const words = body.parameters?.flatMap((each) => body.tokens.slice(each)) ?? [];
        return [...definition.scopes, ...words.filter((word) => !names.includes(word))];
      })
      .join();
  return one.isConditional && signatureOf(one) === signatureOf(other);
}

/** Undefined if it has none. Where the name may mean several functions, it is a check only if each of them is. */
export function effectOfName(unit: Unit, index: number): Effect | undefined {
  const { project, body } = unit;
  const { tokens } = body;
  const name = tokens.at(index);
  const { mayRead, mayLaunch } = memoryOf(project);
  if (!mayRead.has(name) && !mayLaunch.has(name) && !mayNameOutsideCheck(name)) return undefined;
  if (declaresAt(body, index)) return undefined;
  if (!project.isDefined(name)) return isOutsideCheck(tokens, index) ? { ...NONE, reads: 'check' } : undefined;

  const { definitions: meant, isCertain } = meaningsAt(unit, index);
  const isRenamed = body.kind === 'macro' && !body.parameters && index === body.to - 1;
  const definitions = meant.filter(
    ({ takesArguments }) => !takesArguments || isRenamed || tokens.argumentsOf(index) > 0,
  );
  const effects = definitions.map((each) => effectOf(project, each));
  const best = bestEffect(effects);
  if (!isCertain && !/check|err/i.test(name)) return undefined;
  if (!isCheck(best)) return best.reads === 'clear' && effects.length > 1 ? { ...best, reads: undefined } : best;
  const checkers = definitions.filter((each) => isCheck(effectOf(project, each)));
  const isCovered = (each: Definition) =>
    checkers.some((checker) => each === checker || areTwins(project, each, checker));
  if (!definitions.every(isCovered)) return { ...best, reads: 'partial' };
  return { ...best, flaws: [...vanishingOf(project, definitions), ...best.flaws] };
}
