// The places in the repository where a name is used.
import { type Tokens, lastUpTo } from '@cuguard/cuda-source';
import { addTo, oncePer, remember } from '../maps.ts';
import { isDeclarator, isMember, mayBeFunctionValue, startOfName } from '../project/declarations.ts';
import { type Project, type Unit, isShared } from '../project/project.ts';
import type { Source } from '../project/source.ts';
import type { Definition } from '../project/summary.ts';
import { declaresAt, localDeclarationOf } from './locals.ts';
import { isConstructor, meaningsAt } from './meanings.ts';

const PRECEDES_VALUE = /^(?:[&=,({?:<)]|return|)$/;

/** A token in a body. */
export interface Use extends Unit {
  at: number;
}

/** A token outside every function, as in a table of functions. */
export interface OuterUse {
  source: Source;
  tokens: Tokens;
  at: number;
}

export interface Uses {
  /** Each is one place, in each way to read its function. */
  inBodies: Use[][];
  outside: OuterUse[];
}

function isValue(tokens: Tokens, index: number): boolean {
  const start = startOfName(tokens, index);
  return PRECEDES_VALUE.test(tokens.at(start - 1)) && mayBeFunctionValue(tokens.at(index + 1));
}

/** Where a name stands in a file, other than in a declaration. */
function occurrencesInFile(project: Project, file: string, name: string, isMacro = false): Uses {
  const source = project.source(file);
  const byOffset = new Map<number, Use[]>();
  for (const body of source.bodies) {
    const { tokens, children } = body;
    const all = positionsOf(tokens, name);
    const before = (limit: number) => lastUpTo(all, limit - 1, (at) => at) + 1;
    for (const at of all.slice(before(body.from), before(body.to))) {
      if (children.some(({ from, to }) => from <= at && at < to)) continue;
      const isPasted = tokens.at(at - 1).startsWith('#') || tokens.at(at + 1) === '##';
      if (!isPasted && (isMacro || !declaresAt(body, at)))
        addTo(byOffset, tokens.offset(at), { project, source, body, at });
    }
  }
  const outside = source.code.readings.flatMap(({ tokens, rest }) =>
    positionsOf(tokens, name)
      .filter((at) => at < (rest[lastUpTo(rest, at, ({ from }) => from)]?.to ?? 0))
      .filter((at) => (isMacro || !isDeclarator(tokens, at)) && !byOffset.has(tokens.offset(at)))
      .map((at) => ({ source, tokens, at })),
  );
  return { inBodies: [...byOffset.values()], outside };
}

const positionsIn = oncePer(
  (tokens: Tokens) => tokens,
  () => new Map<string, number[]>(),
);

function positionsOf(tokens: Tokens, name: string): number[] {
  return remember(positionsIn(tokens), name, () => {
    const positions: number[] = [];
    for (let at = tokens.words.indexOf(name); at >= 0; at = tokens.words.indexOf(name, at + 1)) positions.push(at);
    return positions;
  });
}

/** The calls of a function or macro, and the places where it is a value, a file at a time. Some may mean another. */
export function* usesOf(project: Project, definition: Definition): Generator<Uses> {
  const { name, kind, takesArguments } = definition;
  const isAlwaysUsed = !takesArguments || kind === 'lambda' || definition.isKernel || isConstructor(definition);
  const isCallOrValue = ({ body, at }: Use) =>
    isAlwaysUsed || at === body.from || body.tokens.argumentsOf(at) > 0 || isValue(body.tokens, at);
  const mayMean = (use: Use) => isCallOrValue(use) && meaningsAt(use, use.at).definitions.includes(definition);
  const mayMeanOutside = ({ source, tokens, at }: OuterUse) =>
    (kind === 'macro' || isValue(tokens, at) || tokens.at(startOfName(tokens, at) - 1) === '=') &&
    project.resolve(name, source.path).includes(definition);
  const maySee = (file: string) =>
    isShared(definition) ||
    project.includes.reachedFrom(file).has(definition.file) ||
    project.includes.reachedFrom(definition.file).has(file);
  for (const file of new Set([definition.file, ...project.filesUsing(name).filter(maySee)])) {
    const { inBodies, outside } = occurrencesInFile(project, file, name, kind === 'macro');
    yield {
      inBodies: inBodies.map((readings) => readings.filter(mayMean)).filter((readings) => readings.length > 0),
      outside: outside.filter(mayMeanOutside),
    };
  }
}

/** Whether a class's name declares its constructor or destructor, as in "public: Op(int);". */
const declaresConstructor = ({ tokens, at }: OuterUse) =>
  tokens.at(at + 1) === '(' && /^(?:[:;{}~]|explicit)$/.test(tokens.at(at - 1));

/** The uses of every member and every global of this name, a file at a time. */
export function* usesOfVariable(project: Project, name: string): Generator<Uses> {
  const isOuter = ({ body, at }: Use) => isMember(body.tokens, at) || localDeclarationOf(body, at) === undefined;
  for (const file of project.filesUsing(name)) {
    const { inBodies, outside } = occurrencesInFile(project, file, name);
    yield {
      inBodies: inBodies.filter((readings) => readings.every(isOuter)),
      outside: outside.filter((use) => !declaresConstructor(use)),
    };
  }
}
