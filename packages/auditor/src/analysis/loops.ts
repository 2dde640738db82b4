// A status that the next pass of a loop overwrites.
import { type Body, type Guard, type Step, guardsOf } from '@cuguard/cuda-source';
import { setsLastError } from '../fate.ts';
import type { Unit } from '../project/project.ts';
import { eventsOf } from './events.ts';
import { useOf } from './expression.ts';
import type { Call } from './sites.ts';
import { readsOf } from './variables.ts';

/** Whether it is a "for" over a range or up to a bound. Any other loop may be there to try until a call succeeds. */
function isCounted({ tokens }: Body, { kind, condition }: Guard): boolean {
  if (kind !== 'loop' || tokens.at(tokens.enclosing(condition.from) - 1) !== 'for') return false;
  const words = tokens.slice(condition);
  return (
    words.some((word) => /^(?:[<>]=?|:|end)$/.test(word)) && !words.some((word) => /^(?:&&|\|\||and|or)$/.test(word))
  );
}

/** The variable, if every pass of a loop stores the call's status in it, and nothing reads it before the loop ends. */
export function overwrittenEachPass(unit: Unit, call: Call): string | undefined {
  const { body } = unit;
  const { tokens, flow } = body;
  const loop = call.step.guard;
  if (!loop || !isCounted(body, loop)) return undefined;
  const use = useOf(body, call, call.step);
  if (use.kind !== 'stored' || use.variable !== call.step.from || tokens.at(use.variable + 1) !== '=') return undefined;
  if (call.from !== use.variable + 2 || call.to !== call.step.to) return undefined;
  if (setsLastError(call) && eventsOf(unit).readsLastError) return undefined;

  const name = tokens.at(use.variable);
  const { reads, escapes, isPartial } = readsOf(unit, name, use.variable);
  if (escapes || isPartial) return undefined;
  let end = call.step.to;
  const jumps = ({ from }: Step) => /^(?:break|continue|goto|return|throw)$/.test(tokens.at(from));
  for (const step of flow.steps.filter((each) => guardsOf(each).includes(loop))) {
    if (jumps(step)) return undefined;
    end = step.to;
  }
  return reads.some((index) => index >= loop.condition.from && index < end) ? undefined : name;
}
