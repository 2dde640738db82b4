// Whether a call can be made in a run that does not use the GPU. A program with an option for the CPU may still wait in
// its timer, or reset the device at its end, and on a machine without a GPU each of those fails.
import { type Step, guardsOf } from '@cuguard/cuda-source';
import { type Call, sitesOf } from '../../analysis/sites.ts';
import { DEEPEST_CALL } from '../../limits.ts';
import { oncePer, remember } from '../../maps.ts';
import type { Project, Unit } from '../../project/project.ts';
import { CHEVRONS, type Definition } from '../../project/summary.ts';
import { THRUST_VECTOR, kindOf } from './call-kinds.ts';
import { callersOf, outerDefinition, searchOfCallers } from './callers.ts';
import { alwaysEnds } from './endings.ts';
import { type Spot, calleesAt, namesLeadingTo } from './names.ts';

const DEVICE_MEMORY = /^(?:cudaMalloc(?!Host)|cuMemAlloc(?!Host)|cu(?:da)?Mem(?:cpy|set))/;

const usesGpu = (name: string) =>
  name === CHEVRONS || name === THRUST_VECTOR || kindOf(name) === 'compute' || DEVICE_MEMORY.test(name);

const memoryOf = oncePer(
  (project: Project) => project,
  (project) => ({ depth: 0, leads: namesLeadingTo(project, usesGpu), answers: new Map<Definition, boolean>() }),
);

/** Whether a path leads from `start` to a step that `isGoal` accepts, past none of `avoided`. A loop is taken to run. */
export function hasPath(start: Step, isGoal: (step: Step) => boolean, avoided = new Set<Step>()): boolean {
  const closed = new Set(avoided);
  for (const step of avoided)
    for (let { guard } = step; guard?.kind === 'loop'; guard = guard.outer) closed.add(guard.condition);
  const reached = new Set([start]);
  for (const step of reached) {
    if (closed.has(step)) continue;
    if (isGoal(step)) return true;
    for (const next of step.kind === 'return' ? [] : step.next) reached.add(next);
  }
  return false;
}

/** Whether a function can return from here on, or end the program as a success, past none of `avoided`. */
function canFinish(unit: Unit, start: Step, avoided: Set<Step>): boolean {
  const isLast = (step: Step) => step.next.length === 0 || step.kind === 'return';
  return hasPath(start, (step) => isLast(step) && !alwaysEnds(unit, step, 0), avoided);
}

function alwaysUsesGpu(project: Project, callee: Definition): boolean {
  const memory = memoryOf(project);
  if (memory.depth > DEEPEST_CALL) return false;
  return remember(memory.answers, callee, () => {
    memory.answers.set(callee, false); // for one that comes back to itself
    memory.depth++;
    const avoids = project.unitsOf(callee).some((unit) => canFinish(unit, unit.body.flow.entry, stepsUsingGpu(unit)));
    memory.depth--;
    return !avoids;
  });
}

/** The steps that launch, compute or use device memory, and those that call something which may or must do so. */
function findUses(unit: Unit, certainty: 'may' | 'must'): Set<Step> {
  const { project, body } = unit;
  const steps = new Set(sitesOf(unit).launches.map(({ step }) => step));
  for (const step of body.flow.steps) {
    const uses = body.tokens.slice(step).some((word, offset) => {
      if (!memoryOf(project).leads.has(word)) return false;
      if (certainty === 'may' || usesGpu(word)) return true;
      const callees = calleesAt(unit, step.from + offset);
      return callees.length > 0 && callees.every((callee) => alwaysUsesGpu(project, callee));
    });
    if (uses) steps.add(step);
  }
  return steps;
}

const stepsUsingGpu = oncePer(
  ({ body }: Unit) => body,
  (unit) => findUses(unit, 'must'),
);

/** The branches and loops that may use the GPU. */
export const guardsUsingGpu = oncePer(
  ({ body }: Unit) => body,
  (unit) => new Set([...findUses(unit, 'may')].flatMap(guardsOf)),
);

/** Whether a launch or a computation of the same function runs whenever this token does, and after `since`. */
export function comesWithWork({ unit, index }: Spot, since = 0): boolean {
  const { flow } = unit.body;
  const step = flow.stepAt(index);
  const { calls, launches } = sitesOf(unit);
  const own = step ? guardsOf(step) : [];
  const leaves = ({ kind, from }: Step, end: number) => kind === 'return' && from > index && from < end;
  return [...launches, ...calls.filter(({ target }) => kindOf(target) === 'compute')].some(
    (work) =>
      work.from >= since &&
      guardsOf(work.step).every((guard) => guard.kind === 'loop' || own.includes(guard)) &&
      !flow.steps.some((each) => leaves(each, work.from)),
  );
}

/** Whether its function can run through this token to its end, and not use the GPU. */
function mayAvoidGpu({ unit, index }: Spot): boolean {
  const { flow } = unit.body;
  const step = flow.stepAt(index);
  const using = stepsUsingGpu(unit);
  return !step || (hasPath(flow.entry, (each) => each === step, using) && canFinish(unit, step, using));
}

// A program that never uses the GPU, such as one that lists the devices, has no CPU path to protect.
const searchCallers = searchOfCallers((project, definition) => ({
  found:
    definition.name === 'main' && definition.mentions.some((name) => memoryOf(project).leads.has(name))
      ? definition.file
      : undefined,
  next: callersOf(project, definition)
    .calls.filter(mayAvoidGpu)
    .map(({ unit }) => outerDefinition(unit)),
}));

export function whyMayRunWithoutGpu(unit: Unit, site: Call): string | undefined {
  if (usesGpu(site.target) || !mayAvoidGpu({ unit, index: site.from })) return undefined;
  const main = searchCallers(unit.project, outerDefinition(unit)).next().value;
  return main && 'main can make this call and finish with no work for the GPU, so it may also run without a GPU';
}
