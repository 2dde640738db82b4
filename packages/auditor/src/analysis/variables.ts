// Which reads of a variable can see a value that was stored in it.
import { type Body, type Step, isName, looksLikeMacro } from '@cuguard/cuda-source';
import { MOST_STEPS } from '../limits.ts';
import { addTo, oncePer, remember } from '../maps.ts';
import { followsType, isMember, parameterNames } from '../project/declarations.ts';
import { type Unit, libraryOf } from '../project/project.ts';

export interface Reads {
  reads: number[];
  /** Whether code out of sight may read it. */
  escapes: boolean;
  /** The first assignment that was found to replace it. */
  overwrite?: number;
  /** Whether the search gave up. */
  isPartial?: boolean;
}

/** Where each name stands in a body, those in its lambdas too. */
export const occurrencesIn = oncePer(
  (body: Body) => body,
  ({ tokens, from, to }) => {
    const positions = new Map<string, number[]>();
    for (let index = from; index < to; index++)
      if (isName(tokens.at(index)) && !isMember(tokens, index)) addTo(positions, tokens.at(index), index);
    return positions;
  },
);

function isDeclaration({ tokens, flow }: Body, index: number): boolean {
  const step = flow.stepAt(index);
  if (!step || index === step.from) return false;
  if (followsType(tokens, index)) return true;
  const isInList = tokens.at(index - 1) === ',' && tokens.enclosing(index) < step.from;
  return isInList && isName(tokens.at(step.from + 1)) && followsType(tokens, step.from + 1);
}

interface Variable {
  /** By step, without its declaration unless that has a value. */
  uses: Map<Step, number[]>;
  isLocal: boolean;
  /** By a pointer or a lambda. */
  isShared: boolean;
}

function isValueParameter(body: Body, name: string): boolean {
  const parameter = body.kind === 'macro' ? undefined : body.parameters?.[parameterNames(body).indexOf(name)];
  return parameter !== undefined && !body.tokens.slice(parameter).includes('&');
}

/** The variable that each occurrence of a name means. That of the key -1 is declared before the body. */
function variablesNamed(body: Body, name: string): Map<number, Variable> {
  const { tokens, flow } = body;
  const outer: Variable = { uses: new Map(), isLocal: isValueParameter(body, name), isShared: false };
  const meanings = new Map([[-1, outer]]);
  const scopes: { variable: Variable; end: number }[] = [];
  for (const index of occurrencesIn(body).get(name) ?? []) {
    while ((scopes.at(-1)?.end ?? Infinity) < index) scopes.pop();
    const step = flow.stepAt(index);
    if (!step) continue;
    let block = tokens.enclosing(index);
    while (block >= body.from && tokens.at(block) !== '{') block = tokens.enclosing(block);
    if (isDeclaration(body, index)) {
      const isLocal = !/^(?:static|extern|thread_local)$/.test(tokens.at(step.from));
      const end = block < body.from ? body.to : tokens.partner(block);
      scopes.push({ variable: { uses: new Map(), isLocal, isShared: false }, end });
    }
    const variable = scopes.at(-1)?.variable ?? outer;
    const isAddress = tokens.at(index - 1) === '&' && /^[(,=[]$/.test(tokens.at(index - 2));
    variable.isShared ||= isAddress || (block >= step.from && tokens.at(index + 1) !== '=');
    addTo(variable.uses, step, index);
    meanings.set(index, variable);
  }
  return meanings;
}

const variablesIn = oncePer(
  (body: Body) => body,
  () => new Map<string, Map<number, Variable>>(),
);

/** The steps with a macro that names a variable itself, by that name. "" has those of unknown macros that may. */
const hiddenReadsIn = oncePer(
  ({ body }: Unit) => body,
  ({ body, project, source }) => {
    const steps = new Map<string, Set<Step | undefined>>();
    for (const [name, positions] of occurrencesIn(body)) {
      if (!project.isDefined(name) && !looksLikeMacro(name)) continue;
      const macros = project.visible(name, source.path).filter(({ kind }) => kind === 'macro');
      const isUnknown = macros.length === 0 && looksLikeMacro(name) && /CHECK|ERR/.test(name);
      const read = isUnknown ? [''] : macros.flatMap(({ mentions }) => mentions);
      const isBare = (index: number) => !body.tokens.match(index + 1, '(') || /^[)"]/.test(body.tokens.at(index + 2));
      for (const index of isUnknown ? positions.filter(isBare) : positions)
        for (const each of read) remember(steps, each, () => new Set()).add(body.flow.stepAt(index));
    }
    return steps;
  },
);

function callsOwnCode({ tokens }: Body, { from, to }: Step): boolean {
  return tokens
    .slice({ from, to })
    .some((word, index) => tokens.at(from + index + 1) === '(' && isName(word) && !libraryOf(word));
}

/** `storedAt` is the variable's token in the assignment, or -1 for a parameter's first value. */
export function readsOf(unit: Unit, name: string, storedAt: number): Reads {
  const { body } = unit;
  const { tokens, flow } = body;
  const variable = remember(variablesIn(body), name, () => variablesNamed(body, name)).get(storedAt);
  const start = storedAt < 0 ? flow.entry : flow.stepAt(storedAt);
  const result: Reads = { reads: [], escapes: !variable || variable.isShared };
  if (!variable || !start || result.escapes) return result;
  const hidden = [name, ''].flatMap((key) => hiddenReadsIn(unit).get(key) ?? []);
  if (
    variable.isLocal &&
    hidden.length === 0 &&
    storedAt >= 0 &&
    variable.uses.size === 1 &&
    variable.uses.get(start)?.length === 1
  )
    return result;

  const isRead = (index: number) => !/^[|+]?=$/.test(tokens.at(index + 1)) && !isDeclaration(body, index);
  result.reads.push(...(variable.uses.get(start) ?? []).filter((index) => index > storedAt && isRead(index)));
  const waiting = new Set(start.next);
  for (const step of waiting) {
    if (waiting.size > MOST_STEPS) return { ...result, isPartial: true };
    const isSeenOutside = !variable.isLocal && (step === flow.exit || callsOwnCode(body, step));
    if (isSeenOutside || hidden.some((steps) => steps.has(step))) return { ...result, escapes: true };
    const uses = variable.uses.get(step) ?? [];
    const write = uses.find((index) => tokens.at(index + 1) === '=');
    const isCertain =
      write !== undefined &&
      !tokens.slice({ from: step.from, to: write }).some((word) => /^(?:\?|&&|\|\|)$/.test(word));
    result.reads.push(...uses.filter(isRead));
    if (!isCertain) for (const next of step.next) waiting.add(next);
    else if (write !== storedAt) result.overwrite ??= write;
  }
  return result;
}
