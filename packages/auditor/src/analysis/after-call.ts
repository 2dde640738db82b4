// What comes right after a call.
import type { Step } from '@cuguard/cuda-source';
import { oncePer } from '../maps.ts';
import type { Unit } from '../project/project.ts';
import { eventsOf } from './events.ts';
import { sitesOf } from './sites.ts';

const LONGEST_RUN_OF_CALLS = 50;

/** The step that must come next, if there is just one. */
export function stepAfter(step: Step): Step | undefined {
  let [next] = step.next;
  for (let hops = 0; next && next.from === next.to; hops++)
    next = next.next.length === 1 && hops < 100 ? next.next[0] : undefined;
  return step.next.length === 1 ? next : undefined;
}

const stepsWithCalls = oncePer(
  ({ body }: Unit) => body,
  (unit) => new Set(sitesOf(unit).calls.map(({ step }) => step)),
);

/** Whether the last error is tested or cleared right after a step. Calls may come before a test. */
export function lastErrorAfter(unit: Unit, start: Step): 'check' | 'clear' | undefined {
  const { byStep, readsLastError } = eventsOf(unit);
  if (!readsLastError) return undefined;
  let step = stepAfter(start);
  for (let hops = 0; step && hops < LONGEST_RUN_OF_CALLS; hops++, step = stepAfter(step)) {
    const event = byStep.get(step)?.find(({ kind }) => kind !== 'wait');
    if (event?.kind === 'check' && !unit.source.isDebugOnly(unit.body.tokens.offset(event.at))) return 'check';
    if (event || !stepsWithCalls(unit).has(step)) return event?.kind === 'clear' && hops === 0 ? 'clear' : undefined;
  }
  return undefined;
}
