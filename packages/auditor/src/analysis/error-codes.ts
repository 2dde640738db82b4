// Functions that report a CUDA failure only through a bool or an error code of their own.
import type { Step } from '@cuguard/cuda-source';
import type { Unit } from '../project/project.ts';
import { useOf } from './expression.ts';
import type { Call } from './sites.ts';
import { readsOf } from './variables.ts';

const TESTS_FOR_FAILURE = /!=\w*(?:Success|SUCCESS)\b|(?:Success|SUCCESS)!=|^\w+(?:\([^()]*\))?$/;

/** As in "return e == cudaSuccess;" and "if (e != cudaSuccess) return -1;". One that also logs has reported it. */
function onlyReturns({ body: { tokens, flow } }: Unit, step: Step | undefined): boolean {
  if (step?.kind !== 'if') return step?.kind === 'return';
  const branch = flow.steps.filter(({ guard }) => guard?.condition === step && guard.kind === 'if');
  return TESTS_FOR_FAILURE.test(tokens.spell(step)) && branch.length === 1 && branch[0]?.kind === 'return';
}

/** The first of a function's calls whose failure is lost unless its caller looks at the result. */
export function callReportedByResult(unit: Unit, calls: Call[]): Call | undefined {
  const { body } = unit;
  return calls.find((call) => {
    const use = useOf(body, call, call.step);
    if (use.kind !== 'stored') return use.kind !== 'argument' && onlyReturns(unit, call.step);
    const { reads, escapes } = readsOf(unit, body.tokens.at(use.variable), use.variable);
    return !escapes && reads.length > 0 && reads.every((at) => onlyReturns(unit, body.flow.stepAt(at)));
  });
}
