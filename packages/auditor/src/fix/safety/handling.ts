// The places in a function that deal with an earlier failure, where a new one would replace it.
import { type Body, type Guard, type Label, type Step, guardsOf } from '@cuguard/cuda-source';
import { addTo, oncePer } from '../../maps.ts';
import { libraryOf } from '../../project/project.ts';

const SUCCESS = String.raw`(?:cudaSuccess|ncclSuccess|(?:CU|NV)\w*_SUCCESS)\b`;
const HAS_FAILED = new RegExp(`!=${SUCCESS}|${SUCCESS}!=|==cudaError[A-Z]|^(?:cuda\\w+\\(.*\\)|err|error|status)$`);
export const HAS_SUCCEEDED = new RegExp(`==${SUCCESS}|${SUCCESS}==`);
const NAMES_A_FAILURE = /err|fail|clean|bail|abort|fatal/i;

const stepsByCondition = oncePer(
  (body: Body) => body,
  ({ flow }) => {
    const steps = new Map<Step | undefined, Step[]>();
    for (const step of flow.steps) addTo(steps, step.guard?.condition, step);
    return steps;
  },
);

/** The statements directly in the branches of a condition. */
export const stepsUnder = (body: Body, condition: Step): Step[] => stepsByCondition(body).get(condition) ?? [];

function followsFailure({ tokens }: Body, { kind, condition }: Guard): boolean {
  return (
    (kind === 'if' || kind === 'else') && (kind === 'if' ? HAS_FAILED : HAS_SUCCEEDED).test(tokens.spell(condition))
  );
}

interface Cleanup {
  label: string;
  /** Whether a failure is seen to lead there. If not, the jump may only skip some work. */
  isCertain: boolean;
}

/** Undefined for a label that only repeats something. One without a goto must have it in a macro. */
function cleanupAt(body: Body, { name, at, gotos }: Label): Cleanup | undefined {
  const forward = gotos.filter(({ from }) => from < at);
  if (gotos.length > 0 && forward.length === 0) return undefined;
  const isFailure = (guard: Guard) =>
    followsFailure(body, guard) ||
    body.tokens.slice(guard.condition).some((word) => NAMES_A_FAILURE.test(word) || libraryOf(word));
  const isCertain = NAMES_A_FAILURE.test(name) || forward.some(({ guard }) => guard && isFailure(guard));
  return { label: name, isCertain };
}

/** The steps that a jump ahead leads to. */
const cleanupsIn = oncePer(
  (body: Body) => body,
  (body) => {
    const cleanups = new Map<Step, Cleanup>();
    for (const label of body.flow.labels) {
      const cleanup = cleanupAt(body, label);
      if (!cleanup) continue;
      const reached = new Set([label.step]);
      for (const step of reached) {
        const known = cleanups.get(step);
        if (known && (known.isCertain || !cleanup.isCertain)) continue;
        cleanups.set(step, cleanup);
        for (const next of step.next) if (next.from === next.to || next.from > label.at) reached.add(next);
      }
    }
    return cleanups;
  },
);

/** Completes "it is ...". `mayCleanUp` is whether the step could be part of a clean-up. */
export function failurePathAt(body: Body, step: Step, mayCleanUp: boolean): string | undefined {
  const guards = guardsOf(step);
  const replaces = 'where a new failure would replace the first';
  if (guards.some(({ kind }) => kind === 'catch')) return `in a catch block, ${replaces}`;
  if (guards.some((guard) => followsFailure(body, guard))) return `in the branch for a failure, ${replaces}`;
  const cleanup = cleanupsIn(body).get(step);
  return cleanup && (cleanup.isCertain || mayCleanUp)
    ? `in the cleanup after ${cleanup.label}:, ${replaces}`
    : undefined;
}
