// What the steps of a body do to CUDA's last error, directly or through the repository's own code.
import { type Span, type Step, isName } from '@cuguard/cuda-source';
import type { Effect } from '../effect.ts';
import { type Fate, bestOf } from '../fate.ts';
import type { Problem } from '../finding.ts';
import { addTo, oncePer } from '../maps.ts';
import { parameterNames } from '../project/declarations.ts';
import { type Unit, libraryOf } from '../project/project.ts';
import { expansionsOf, meaningsOfCallee } from './definitions.ts';
import { calleesAround, positionAmong, useOf } from './expression.ts';
import { macrosAt } from './meanings.ts';
import { alwaysReaches, isShortCircuited } from './paths.ts';
import { type Call, sitesOf } from './sites.ts';
import { Trail, fateOf } from './status.ts';
import { occurrencesIn, readsOf } from './variables.ts';

export const READERS = ['cudaGetLastError', 'cudaPeekAtLastError'];
const WAITS = /Synchronize$|^cudaMemcpy(?!.*Async)/;

export interface Event {
  /** A `partial` check tests the last error on some paths only. */
  kind: 'launch' | 'wait' | 'check' | 'partial' | 'clear';
  /** The token that names it. */
  at: number;
  /** The token after it, by which events are in the order that they happen. */
  end: number;
  /** What is wrong with the check, such as that it is only in debug builds. */
  flaws?: Problem[];
  /** Whether a check only returns the error, and so leaves the test to the caller. */
  isReturned?: boolean;
}

/** Whether some path from `start` leaves a variable unread, or assigns to it first. */
function mayGoUnread(unit: Unit, name: string, storedAt: number, start: Step): boolean {
  const { body } = unit;
  const { reads, escapes } = readsOf(unit, name, storedAt);
  const writes = (occurrencesIn(body).get(name) ?? []).filter((index) => body.tokens.at(index + 1) === '=');
  const stepsOf = (indices: number[]) => new Set(indices.map((index) => body.flow.stepAt(index)));
  const isSure = (from: number) =>
    !isShortCircuited(body.tokens, { from, to: from + 1 }, body.flow.stepAt(from) ?? body);
  return !escapes && !alwaysReaches(body, start, stepsOf(reads.filter(isSure)), stepsOf(writes));
}

/** Whether a value goes into a variable or a function's parameter, and some path never reads that. */
function isReadOnSomePaths(unit: Unit, value: Span, step: Step): boolean {
  const { body } = unit;
  const use = useOf(body, value, step);
  if (use.kind === 'stored') return !use.rest && mayGoUnread(unit, body.tokens.at(use.variable), use.variable, step);
  if (use.kind !== 'argument') return false;
  const functions = meaningsOfCallee(unit, use.callee).filter(({ kind }) => kind === 'function');
  const skipsIt = (callee: Unit) => {
    const name = parameterNames(callee.body)[use.position];
    return name && readsOf(callee, name, -1).reads.length > 0 && mayGoUnread(callee, name, -1, callee.body.flow.entry);
  };
  return functions.length > 0 && functions.flatMap((each) => unit.project.unitsOf(each)).every(skipsIt);
}

/** As in "if (cudaGetLastError() == cudaErrorMemoryAllocation) ...", which lets any other failure pass. */
function isTestedForOneStatus({ body }: Unit, value: Span, step: Step): boolean {
  const { tokens, flow } = body;
  const hasElse = flow.steps.some(({ guard }) => guard?.condition === step && guard.kind === 'else');
  return (
    step.kind === 'if' && tokens.at(value.to) === '==' && /^cudaError[A-Z]/.test(tokens.at(value.to + 1)) && !hasElse
  );
}

/** Whether a macro around a value evaluates it only under a condition. */
function isExpandedOnSomePaths(unit: Unit, value: Span, step: Step): boolean {
  const { tokens } = unit.body;
  return calleesAround(tokens, value.from, step).some((callee) => {
    const position = positionAmong(tokens, tokens.argumentsOf(callee), value.from);
    const macros = macrosAt(unit, callee).flatMap((each) => (each.takesArguments ? unit.project.unitsOf(each) : []));
    const isConditional = (macro: Unit) => {
      const { flow } = macro.body;
      const steps = new Set(expansionsOf(macro, position).map((index) => flow.stepAt(index)));
      return steps.size > 0 && !alwaysReaches(macro.body, flow.entry, steps);
    };
    return macros.length > 0 && macros.every(isConditional);
  });
}

/** The event for an expression whose value is the last error. */
function eventOfValue(unit: Unit, value: Span, { kind }: Fate): Event {
  const step = unit.body.flow.stepAt(value.from);
  const place = { at: value.from, end: value.to };
  if (kind === 'lost' || kind === 'waived') return { kind: 'clear', ...place };
  if (step && [isReadOnSomePaths, isExpandedOnSomePaths, isTestedForOneStatus].some((is) => is(unit, value, step)))
    return { kind: 'partial', ...place };
  return { kind: 'check', ...place, isReturned: kind === 'returned' };
}

function eventsOfCall(unit: Unit, call: Call): Event[] {
  if (WAITS.test(call.target)) return [{ kind: 'wait', at: call.from, end: call.to }];
  if (!READERS.includes(call.target)) return [];
  const event = eventOfValue(unit, call, fateOf(unit, call));
  return event.kind === 'clear' && call.target === 'cudaPeekAtLastError' ? [] : [event];
}

/** `use` is a call of the repository's own code, or a lambda. */
function eventsOfEffect(unit: Unit, use: Span, { launches, reads, flaws }: Effect): Event[] {
  const place = { at: use.from, end: use.to };
  const events: Event[] = launches ? [{ kind: 'launch', ...place }] : [];
  if (reads !== 'return') return reads ? [...events, { kind: reads, ...place, flaws }] : events;
  const fate = bestOf(new Trail(unit, unit.body.tokens.offset(use.from)).ofValue(use));
  return [...events, { ...eventOfValue(unit, use, fate), flaws }];
}

function findEvents(unit: Unit): Event[] {
  const { body } = unit;
  const { tokens, flow } = body;
  const { callees } = unit.project;
  const { calls, launches } = sitesOf(unit);
  const events: Event[] = launches.map(({ from, to }) => ({ kind: 'launch', at: from, end: to }));
  for (const call of calls) events.push(...eventsOfCall(unit, call));
  const direct = new Set(calls.map(({ name }) => name));
  body.forEachToken((word, at) => {
    const effect = isName(word) && !direct.has(word) && !libraryOf(word) && callees.effectOfName(unit, at);
    if (effect)
      events.push(...eventsOfEffect(unit, { from: at, to: tokens.skip(Math.max(at, tokens.argumentsOf(at))) }, effect));
  });
  // A lambda that is neither named nor kept is taken to run where it stands.
  for (const child of body.children) {
    if (child.name || child.kind === 'function' || /^(?:=|return)$/.test(tokens.at(child.head.from - 1))) continue;
    const effect = callees.effectOfBody({ ...unit, body: child });
    events.push(
      ...eventsOfEffect(unit, child, { ...effect, reads: effect.reads === 'return' ? 'check' : effect.reads }),
    );
  }
  const isOptional = ({ kind, at, end }: Event) =>
    kind === 'check' && isShortCircuited(tokens, { from: at, to: end }, flow.stepAt(at) ?? body);
  return events
    .map((event): Event => (isOptional(event) ? { ...event, kind: 'partial' } : event))
    .sort((left, right) => left.end - right.end);
}

export const eventsOf = oncePer(
  ({ body }: Unit) => body,
  (unit) => {
    const byStep = new Map<Step | undefined, Event[]>();
    const all = findEvents(unit);
    for (const event of all) addTo(byStep, unit.body.flow.stepAt(event.at), event);
    return { all, byStep, readsLastError: all.some(({ kind }) => kind !== 'launch' && kind !== 'wait') };
  },
);
