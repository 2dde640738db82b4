// Follows a function up to all that may call it.
import { type Body, type Tokens, isName } from '@cuguard/cuda-source';
import { type Use, usesOf } from '../../analysis/uses.ts';
import { oncePer } from '../../maps.ts';
import type { Project, Unit } from '../../project/project.ts';
import type { Definition } from '../../project/summary.ts';
import { type Spot, filesSharing, spotsOf } from './names.ts';

export interface Callers {
  calls: Spot[];
  /** Where a function takes its address. */
  addresses: Spot[];
  /** Whether it is used outside any function's statements, as in a table or a constructor's initialisers. */
  isUsedOutside: () => boolean;
}

function isInInitialisers(project: Project, { name, file }: Definition): boolean {
  const callsIt = ({ tokens, head, nameAt }: Body) =>
    tokens
      .slice({ from: nameAt + 1, to: head.to })
      .some((word, at) => word === name && tokens.argumentsOf(nameAt + 1 + at) > 0);
  return filesSharing(project, name, file).some((each) => project.source(each).bodies.some(callsIt));
}

/** Whether it is the constructor of a class that has a global object. */
export function runsBeforeMain(project: Project, { name, file, scopes }: Definition): boolean {
  const isGlobal = (tokens: Tokens, at: number) =>
    tokens.at(at) === name &&
    tokens.enclosing(at) < 0 &&
    isName(tokens.at(at + 1)) &&
    /^[;={]$/.test(tokens.at(at + 2));
  const hasObject = (each: string) =>
    project.source(each).code.readings.some(({ tokens }) => tokens.words.some((_, at) => isGlobal(tokens, at)));
  return name === scopes.at(-1) && filesSharing(project, name, file).some(hasObject);
}

export function callersOf(project: Project, definition: Definition): Callers {
  const { name, file, scopes, takesArguments } = definition;
  if (name === scopes.at(-1)) {
    // A constructor may run wherever its class is named.
    const files = filesSharing(project, name, file);
    const calls = files.flatMap((each) => spotsOf(project, each, name));
    return { calls, addresses: [], isUsedOutside: () => false };
  }
  const uses = name === 'main' || name === '' ? [] : [...usesOf(project, definition)];
  const spots = uses.flatMap(({ inBodies }) => inBodies.flat()).map(({ at, ...unit }: Use) => ({ unit, index: at }));
  const isCall = ({ unit, index }: Spot) => !takesArguments || unit.body.tokens.argumentsOf(index) > 0;
  return {
    calls: spots.filter(isCall),
    addresses: spots.filter((spot) => !isCall(spot)),
    isUsedOutside: () => uses.some(({ outside }) => outside.length > 0) || isInInitialisers(project, definition),
  };
}

/** The function or macro that a body is or is in. */
export const outerDefinition = (unit: Unit): Definition | undefined =>
  unit.project.definitionOf({ ...unit, body: unit.body.outermost });

/** What a search learns from the uses of one function. It holds no file, so that it can be kept. */
export interface Lead {
  found?: string | undefined;
  /** The callers to go on with. */
  next: (Definition | undefined)[];
}

/** Makes a search that goes up from a function, nearest callers first, and gives all that it finds. */
export function searchOfCallers(inspect: (project: Project, definition: Definition) => Lead) {
  const leadOf = oncePer(
    ([, definition]: [Project, Definition]) => definition,
    ([project, definition]) => inspect(project, definition),
  );
  return function* (project: Project, start: Definition | undefined): Generator<string, undefined> {
    const waiting = new Set([start]);
    for (const definition of waiting) {
      if (!definition) continue;
      const { found, next } = leadOf([project, definition]);
      if (found) yield found;
      for (const caller of next) waiting.add(caller);
    }
  };
}
