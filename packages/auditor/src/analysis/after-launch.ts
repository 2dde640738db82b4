// Whether the last error is tested after a launch.
import { type Body, type Span, type Step, guardsOf } from '@cuguard/cuda-source';
import type { Finding } from '../finding.ts';
import { MOST_STEPS } from '../limits.ts';
import { oncePer, remember } from '../maps.ts';
import type { Project, Unit } from '../project/project.ts';
import type { Definition } from '../project/summary.ts';
import { type Event, eventsOf } from './events.ts';
import { calleesAround } from './expression.ts';
import { occurrencesIn } from './variables.ts';

const FARTHEST_CALLER = 4;
const NEARBY_STEPS = 10; // where there is no check to find, the walk only looks for a wait to mention

export type Outcome =
  | { kind: 'checked'; findings: Finding[] }
  /** `at` is the call that clears the error, the launch that would be blamed, or the check of debug builds. */
  | { kind: 'cleared' | 'blamed' | 'debug'; at: number }
  /** `partly` if some paths test it. `gap` is a use of its function after which nothing does. */
  | { kind: 'open'; partly: boolean; waits: boolean; gap?: string | undefined }
  | { kind: 'unclear' };

/** Whether it is inside our launch macros or a launch_scope, or inside an unknown macro that is named like those. */
function isEnclosedByCheck({ project, source, body }: Unit, from: number, step: Step): boolean {
  const { tokens } = body;
  const isCheck = (name: string) => /launch|kernel/i.test(name) && project.resolve(name, source.path).length === 0;
  if (calleesAround(tokens, from, step).some((callee) => isCheck(tokens.at(callee)))) return true;
  return scopesIn(body).some((scope) => scope.from < from && from < scope.to);
}

const scopesIn = oncePer(
  (body: Body) => body,
  ({ tokens, from, to }) => {
    const scopes: Span[] = [];
    for (let index = from; index < to; index++) {
      if (tokens.at(index) === 'launch_scope')
        scopes.push({ from: index, to: tokens.enclosing(index) < 0 ? to : tokens.partner(tokens.enclosing(index)) });
    }
    return scopes;
  },
);

/** "if (n) launch; ... if (n) check;" has no path that takes only the first, so a known condition has one successor. */
function successorsFrom({ tokens }: Body, start: Step): (step: Step) => Step[] {
  const guards = guardsOf(start);
  const ifs = guards.filter(({ condition }) => condition.kind === 'if');
  const known = new Map(ifs.map(({ kind, condition }) => [tokens.spell(condition), kind === 'if' ? 0 : 1]));
  return (step) => {
    // A return under a further condition is taken to be the way out after some other failure.
    if (step.kind === 'return' && step.guard && !guards.includes(step.guard)) return [];
    const branch = step.kind === 'if' && known.size > 0 ? known.get(tokens.spell(step)) : undefined;
    return branch === undefined ? step.next : step.next.slice(branch, branch + 1);
  };
}

/** A later loop that holds a check, such as one over all devices, is taken to run. */
function isOnlyInLoops(check: Step, launch: Step): boolean {
  const shared = guardsOf(launch);
  const own = guardsOf(check).filter((guard) => !shared.includes(guard));
  return own.length > 0 && own.every(({ kind }) => kind === 'loop');
}

/** Launches in a row may share a check. One that comes after a wait is other work, and is a `rival` for the blame. */
interface Position {
  step: Step;
  hasWaited: boolean;
  rival?: number | undefined;
}

/** Walks every path from a launch to the end of its body. */
function walk(unit: Unit, launch: Span, start: Step): Outcome {
  const { source, body } = unit;
  const { byStep, readsLastError } = eventsOf(unit);
  const successors = successorsFrom(body, start);
  const isInDebug = (index: number) => source.isDebugOnly(body.tokens.offset(index));
  const checks: Event[] = [];
  let [fallsOut, isInLoop, waits] = [false, false, false];
  let inDebug: Event | undefined;
  const seen = [new Set<Step>(), new Set<Step>()] as const;
  const waiting: Position[] = [{ step: start, hasWaited: false }];
  for (const position of waiting) {
    if (waiting.length > MOST_STEPS) return { kind: 'unclear' };
    if (!readsLastError && waiting.length > NEARBY_STEPS) break;
    const { step } = position;
    let { hasWaited, rival } = position;
    let check: Event | undefined;
    for (const event of byStep.get(step) ?? []) {
      if (check ?? (position === waiting[0] && event.end <= launch.to)) continue;
      if (event.kind === 'clear') return { kind: 'cleared', at: event.at };
      if (event.kind === 'wait') hasWaited = waits = true;
      else if (event.kind === 'launch') rival ??= hasWaited ? event.at : undefined;
      else if (isInDebug(event.at) && !isInDebug(launch.from)) inDebug ??= event;
      else check = event;
    }
    if (check && rival !== undefined) return { kind: 'blamed', at: rival };
    if (check) checks.push(check);
    isInLoop ||= check !== undefined && isOnlyInLoops(step, start);
    fallsOut ||= step === body.flow.exit;
    for (const next of check ? [] : successors(step)) {
      const goesOnWaited = hasWaited && next.from >= step.from; // a loop's next round starts afresh
      const visited = seen[goesOnWaited ? 1 : 0];
      if (visited.size < visited.add(next).size) waiting.push({ step: next, hasWaited: goesOnWaited, rival });
    }
  }
  if (checks.length > 0 && (isInLoop || !fallsOut))
    return { kind: 'checked', findings: checks.flatMap(({ findings = [] }) => findings) };
  return inDebug ? { kind: 'debug', at: inDebug.at } : { kind: 'open', partly: checks.length > 0, waits };
}

const memoryOf = oncePer(
  (project: Project) => project,
  () => new Map<Definition, Callers>(),
);

/** `gap` is the place of a use without a check, in a function that has one elsewhere. */
interface Callers {
  allCheck: boolean;
  gap?: string | undefined;
}

function uncheckedUse(unit: Unit, { name, takesArguments }: Definition, depth: number): number | undefined {
  const { body } = unit;
  const { tokens } = body;
  const asMember = () => tokens.slice(body).flatMap((word, index) => (word === name ? [body.from + index] : []));
  return (occurrencesIn(body).get(name) ?? asMember()).find((from) => {
    const opener = tokens.argumentsOf(from);
    const use = { from, to: tokens.skip(Math.max(from, opener)) };
    return (opener > 0 || !takesArguments) && outcomeAfter(unit, use, depth + 1).kind !== 'checked';
  });
}

/** Whether a function or macro is used, and every use is followed by a check. */
function askCallers(project: Project, definition: Definition, depth: number): Callers {
  const memory = memoryOf(project);
  return remember(memory, definition, (): Callers => {
    memory.set(definition, { allCheck: true }); // a call of itself adds no path
    const callers = project.callersOf(definition).filter((caller) => caller !== definition && caller.kind !== 'lambda');
    for (const caller of callers) {
      const uses = project.unitsOf(caller).map((unit) => ({ unit, at: uncheckedUse(unit, definition, depth) }));
      if (uses.some(({ at }) => at === undefined)) continue;
      const [first] = uses.filter(({ unit }) => eventsOf(unit).readsLastError);
      return { allCheck: false, gap: first && first.unit.source.placeOf(first.unit.body, first.at ?? 0) };
    }
    return { allCheck: callers.length > 0 };
  });
}

/** `launch` is a launch, or the use of something that leaves one unchecked. */
export function outcomeAfter(unit: Unit, launch: Span, depth = 0): Outcome {
  const { project, body } = unit;
  const step = body.flow.stepAt(launch.from);
  if (!step) return { kind: 'unclear' };
  if (isEnclosedByCheck(unit, launch.from, step)) return { kind: 'checked', findings: [] };
  const outcome = walk(unit, launch, step);
  if (outcome.kind !== 'open') return outcome;
  if (body.parent && body.kind !== 'function') {
    const outer = outcomeAfter({ ...unit, body: body.parent }, { from: body.from, to: body.to }, depth);
    return outer.kind === 'checked' ? outer : outcome;
  }
  const definition = depth < FARTHEST_CALLER && body.name ? project.definitionOf(unit) : undefined;
  if (!definition || definition.isKernel) return outcome;
  const callers = askCallers(project, definition, depth);
  return callers.allCheck ? { kind: 'checked', findings: [] } : { ...outcome, gap: callers.gap };
}
