// The signs that a program deals with a failure in its own way, which a check would cut short.
import { type Body, type Guard, type Label, type Step, guardsOf, isName, lastUpTo } from '@cuguard/cuda-source';
import { stepAfter } from '../analysis/after-call.ts';
import { calleesAround } from '../analysis/expression.ts';
import type { Call, LaunchSite } from '../analysis/sites.ts';
import { oncePer } from '../maps.ts';
import { namesARelease } from '../project/deleters.ts';
import { libraryOf } from '../project/project.ts';

const FARTHEST_TEST = 50;
const ALLOCATES = /alloc|Create/i;
const SUCCESS = String.raw`(?:cudaSuccess|ncclSuccess|(?:CU|NV)\w*_SUCCESS)\b`;
const HAS_FAILED = new RegExp(`!=${SUCCESS}|${SUCCESS}!=`);
const HAS_SUCCEEDED = new RegExp(`==${SUCCESS}|${SUCCESS}==`);
const NAMES_A_FAILURE = /err|fail|clean|bail|abort|fatal/i;

/** What the first argument names, as "p" in "(void**)&all[i].p". */
function resultOf({ tokens }: Body, { arguments: [output] }: Call): string | undefined {
  if (!output) return undefined;
  return tokens
    .slice(output)
    .findLast((word, index) => isName(word) && tokens.at(tokens.enclosing(output.from + index)) !== '[');
}

function testsAt({ tokens }: Body, step: Step, index: number): boolean {
  if (calleesAround(tokens, index, step).some((callee) => isName(tokens.at(callee)))) return false;
  return step.kind === 'if' || tokens.slice(step).some((word) => /^(?:!|[!=]=|&&|\|\||\?)$/.test(word));
}

/** What a call allocates, if the code tests that before it uses it. Other allocations may come between. */
function testedResult(body: Body, call: Call): string | undefined {
  const { tokens, flow } = body;
  const result = ALLOCATES.test(call.target) ? resultOf(body, call) : undefined;
  if (!result) return undefined;
  const next = stepAfter(call.step);
  if (next?.kind === 'if' && tokens.slice(next).includes(result)) return result;
  const after = lastUpTo(flow.steps, call.from, ({ from }) => from) + 1;
  for (const step of flow.steps.slice(after, after + FARTHEST_TEST)) {
    const words = tokens.slice(step);
    const isAllocation = words.some((word) => ALLOCATES.test(word) && libraryOf(word));
    if (!isAllocation && words.includes(result))
      return testsAt(body, step, step.from + words.indexOf(result)) ? result : undefined;
  }
  return undefined;
}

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

export function whyHandled(body: Body, site: Call | LaunchSite): string | undefined {
  const replaces = 'where a new failure would replace the first';
  const guards = guardsOf(site.step);
  if (guards.some(({ kind }) => kind === 'catch')) return `it is in a catch block, ${replaces}`;
  if (guards.some((guard) => followsFailure(body, guard))) return `it is in the branch for a failure, ${replaces}`;
  const call = 'chevrons' in site ? undefined : site;
  const cleanup = cleanupsIn(body).get(site.step);
  if (cleanup && (cleanup.isCertain || (call && namesARelease(call.target))))
    return `it is in the cleanup after ${cleanup.label}:, ${replaces}`;
  const result = call && testedResult(body, call);
  return result && `the code after it tests ${result}, so the program may be meant to go on after a failure`;
}
