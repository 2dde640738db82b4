import { type Body, type Guard, type Step, guardsOf } from '@cuguard/cuda-source';
import { launchesOf } from '../analysis/kernel-launches.ts';
import { originsIn } from '../analysis/origins.ts';
import { isUniform } from '../analysis/uniform-conditions.ts';
import type { Problem } from '../finding.ts';
import { MOST_STEPS } from '../limits.ts';
import { remember } from '../maps.ts';
import type { Unit } from '../project/project.ts';
import type { Rule } from './rule.ts';

export const divergentBarrier: Rule = {
  id: 'divergent-barrier',
  level: 'warning',
  summary: 'Only some threads of a block reach a barrier.',
  checkBody,
};

/** Where each step has a barrier of the whole block. */
function barriersIn(body: Body): Map<Step, number> {
  const { tokens } = body;
  const blocks = new Set<string>();
  const barriers = new Map<Step, number>();
  body.forEachToken((word, index) => {
    if (word === 'this_thread_block') blocks.add(tokens.at(index - (tokens.at(index - 1) === '::' ? 4 : 2)));
    const syncsBlock = word === 'sync' && blocks.has(tokens.at(tokens.at(index - 1) === '.' ? index - 2 : index + 2));
    const step =
      (syncsBlock || word.startsWith('__syncthreads')) && tokens.at(index + 1) === '(' && body.flow.stepAt(index);
    if (step) barriers.set(step, index);
  });
  return barriers;
}

/** The first barrier that the threads which do not return go on to. */
function barrierAfter(guard: Guard, barriers: Map<Step, number>): number | undefined {
  const reached = new Set(guard.condition.next);
  for (const step of reached) {
    if (barriers.has(step) && !guardsOf(step).includes(guard)) return barriers.get(step);
    if (reached.size < MOST_STEPS) for (const next of step.next) reached.add(next);
  }
  return undefined;
}

/** Whether the threads of a block may disagree on a condition, with the blocks that the kernel is launched with. */
function dependsOnThread(unit: Unit, condition: Step): boolean {
  const { body } = unit;
  if (!originsIn(body)(condition).thread) return false;
  const launches = body.tokens.slice(body.head).includes('__global__') ? launchesOf(unit).launches : [];
  return launches.length === 0 || !launches.every((launch) => isUniform(unit, condition, launch));
}

function checkBody(unit: Unit): Problem[] {
  const { source, body } = unit;
  const { tokens } = body;
  const barriers = tokens.slice(body).includes('threadIdx') ? barriersIn(body) : undefined;
  if (!barriers?.size) return [];
  const differs = new Map<Step, boolean>();
  // A loop is left out: its count is often the same for all threads in a way that cannot be seen.
  const dividing = (step: Step) =>
    guardsOf(step).find(
      ({ condition }) =>
        condition.kind === 'if' && remember(differs, condition, () => dependsOnThread(unit, condition)),
    );

  const problems = new Map<Step, Problem>(); // one for each condition
  for (const step of body.flow.steps) {
    const own = barriers.get(step);
    const guard = own !== undefined || step.kind === 'return' ? dividing(step) : undefined;
    const barrier = guard && !problems.has(guard.condition) ? (own ?? barrierAfter(guard, barriers)) : undefined;
    if (!guard || barrier === undefined) continue;
    const [span, message] =
      own === undefined
        ? [step, `some threads return here, and never reach the barrier on line ${source.lineOf(body, barrier)}`]
        : [
            { from: own, to: tokens.skip(own + 1) },
            `only some threads reach this barrier: the condition on line ${source.lineOf(body, guard.condition.from)} depends on the thread`,
          ];
    problems.set(guard.condition, source.problem(body, span, message));
  }
  return [...problems.values()];
}
