// Whether every path from a launch to the end of its body tests the last error.
import type { Span, Step } from '@cuguard/cuda-source';
import type { Problem } from '../finding.ts';
import { MOST_STEPS } from '../limits.ts';
import type { Unit } from '../project/project.ts';
import { type Event, eventsOf } from './events.ts';
import { macrosAt } from './meanings.ts';
import { parallelRegionAround, singleRegionAround } from './parallel.ts';
import { isOnlyInLoops, successorsFrom } from './paths.ts';

const NEARBY_STEPS = 10; // where there is no check to find, the walk only looks for a wait to mention

export type Outcome =
  /** `isReturned` if the error is only returned. */
  | { kind: 'checked'; flaws: Problem[]; isReturned?: boolean }
  /** `at` is the call that clears the error, or the launch that would be blamed. */
  | { kind: 'cleared' | 'blamed'; at: number }
  /** Only some builds have the check at `at`. `when` completes "only ...". */
  | { kind: 'optional'; at: number; when: string }
  /** Some path leaves an OpenMP region without a test. Each thread has a last error of its own. */
  | { kind: 'other-thread' }
  /** Some path leaves the body without a test. `partly` if another has one. */
  | { kind: 'open'; partly: boolean; waits: boolean }
  | { kind: 'unclear' };

/** Launches in a row may share a check. One that comes after a wait is other work, and is a `rival` for the blame. */
interface Position {
  step: Step;
  hasWaited: boolean;
  rival?: number | undefined;
}

/** Completes "only ...", if some builds that have the token `origin` lack the one at `index`. */
function whenBuilt({ source, body: { tokens } }: Unit, index: number, origin: number): string | undefined {
  const [own, other] = [tokens.offset(index), tokens.offset(origin)];
  if (source.isDebugOnly(own) && !source.isDebugOnly(other)) return 'in debug builds';
  const name = source.switchesAt(own).find((each) => !source.switchesAt(other).includes(each));
  return name && `if ${name} is turned on`;
}

/** Without a launch, it walks the whole body, on behalf of a launch before the call. */
export function walk(unit: Unit, launch: Span | undefined): Outcome {
  const { body } = unit;
  const start = launch ? body.flow.stepAt(launch.from) : body.flow.entry;
  if (!start) return { kind: 'unclear' };
  const { byStep, readsLastError } = eventsOf(unit);
  const successors = successorsFrom(body, start);
  const region = launch && parallelRegionAround(unit, launch.from);
  // A macro around the launch may have its check before it, so that is judged by the place of its argument.
  const isLater = ({ at, end }: Event) =>
    !launch || (end > launch.to && (at > launch.from || macrosAt(unit, at).length === 0));
  const isOnOneThread = ({ at }: Event) => {
    const single = region && singleRegionAround(unit, at);
    return single && single !== singleRegionAround(unit, launch.from);
  };
  const checks: Event[] = [];
  let [fallsOut, isInLoop, waits, partly] = [false, false, false, false];
  let optional: Outcome | undefined;
  const seen = [new Set<Step>(), new Set<Step>()] as const;
  const waiting: Position[] = [{ step: start, hasWaited: false }];
  for (const position of waiting) {
    if (waiting.length > MOST_STEPS) return { kind: 'unclear' };
    if (!readsLastError && waiting.length > NEARBY_STEPS) break;
    const { step } = position;
    if (region && (step === body.flow.exit || (step.to > step.from && step.from >= region.to)))
      return { kind: 'other-thread' };
    let { hasWaited, rival } = position;
    let check: Event | undefined;
    for (const event of byStep.get(step) ?? []) {
      if (check ?? (position === waiting[0] && !isLater(event))) continue;
      if (event.kind === 'clear') return { kind: 'cleared', at: event.at };
      if (event.kind === 'wait') hasWaited = waits = true;
      else if (event.kind === 'launch') rival ??= hasWaited && launch ? event.at : undefined;
      else if (event.kind === 'partial' || isOnOneThread(event)) partly = true;
      else {
        const when = whenBuilt(unit, event.at, launch?.from ?? body.nameAt);
        if (when) optional ??= { kind: 'optional', at: event.at, when };
        else check = event;
      }
    }
    if (check && rival !== undefined) return { kind: 'blamed', at: rival };
    if (check) checks.push(check);
    isInLoop ||= check !== undefined && isOnlyInLoops(body, step, start);
    fallsOut ||= step === body.flow.exit;
    for (const next of check ? [] : successors(step)) {
      const goesOnWaited = hasWaited && next.from >= step.from; // a loop's next round starts afresh
      const visited = seen[goesOnWaited ? 1 : 0];
      if (visited.size < visited.add(next).size) waiting.push({ step: next, hasWaited: goesOnWaited, rival });
    }
  }
  if (checks.length > 0 && (isInLoop || !fallsOut)) {
    const isReturned = checks.some((check) => check.isReturned);
    return { kind: 'checked', flaws: checks.flatMap(({ flaws = [] }) => flaws), isReturned };
  }
  return optional ?? { kind: 'open', partly: partly || checks.length > 0, waits };
}
