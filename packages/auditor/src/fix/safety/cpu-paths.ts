// A program that goes on without a GPU may make calls on that path too, such as a wait in its timer or a reset at its
// end, and each of those fails. Only a call that always runs along with work for the GPU is known to be off that path.
import { type Step, guardsOf } from '@cuguard/cuda-source';
import { stepAfter } from '../../analysis/after-call.ts';
import { type Call, sitesOf } from '../../analysis/sites.ts';
import { oncePer } from '../../maps.ts';
import type { Project, Unit } from '../../project/project.ts';
import type { Definition } from '../../project/summary.ts';
import { kindOf, looksForGpu } from './call-kinds.ts';
import { callersOf, outerDefinition, searchOfCallers } from './callers.ts';
import { branchEnds, endingOf } from './endings.ts';
import { HAS_SUCCEEDED, stepsUnder } from './handling.ts';
import { type Spot, placeOf } from './names.ts';
import { hasTestedOutput } from './outputs.ts';

/** Whether a later `if` names the variable of "call(&count)", and ends the program. */
function isOutputFatal(unit: Unit, call: Call): boolean {
  const { tokens, flow } = unit.body;
  const isTest = (step: Step) =>
    step.kind === 'if' && step.from > call.from && tokens.slice(step).includes(tokens.at(call.to - 2));
  const test = flow.steps.find(isTest);
  return test !== undefined && branchEnds(unit, test, 'if');
}

/** Whether the program learns from this call that there is no GPU, and goes on. */
function isSurvivedProbe(unit: Unit, call: Call): boolean {
  if (looksForGpu(call.target)) return endingOf(unit, call) !== 'ends' && !isOutputFatal(unit, call);
  const starts = /^(?:cudaFree\((?:0|NULL|nullptr)\)|cudaSetDevice\(.*)$/.test(unit.body.tokens.spell(call));
  return starts && endingOf(unit, call) === 'survives';
}

/** For each function that leads to such a call, the place of one. */
const probesIn = oncePer(
  (project: Project) => project,
  (project) => {
    const mayProbe = ({ mentions }: Definition) =>
      mentions.some((name) => looksForGpu(name) || name === 'cudaFree' || name === 'cudaSetDevice');
    const places = new Map<Definition | undefined, string>();
    for (const definition of [...project.summaries.values()].flatMap(({ definitions }) => definitions).filter(mayProbe))
      for (const unit of project.unitsOf(definition)) {
        const probe = sitesOf(unit).calls.find((call) => isSurvivedProbe(unit, call));
        if (probe) places.set(definition, placeOf({ unit, index: probe.from }));
      }
    for (const [definition, place] of places)
      for (const { unit } of definition ? callersOf(project, definition).calls : [])
        if (!places.has(outerDefinition(unit))) places.set(outerDefinition(unit), place);
    places.delete(undefined);
    return places;
  },
);

/** Whether a launch or a computation of the same function runs whenever this token does. */
function comesWithWork({ unit, index }: Spot): boolean {
  const { flow } = unit.body;
  const step = flow.stepAt(index);
  const { calls, launches } = sitesOf(unit);
  const own = step ? guardsOf(step) : [];
  const leaves = ({ kind, from }: Step, end: number) => kind === 'return' && from > index && from < end;
  return [...launches, ...calls.filter(({ target }) => kindOf(target) === 'compute')].some(
    (work) =>
      guardsOf(work.step).every((guard) => guard.kind === 'loop' || own.includes(guard)) &&
      !flow.steps.some((each) => leaves(each, work.from)),
  );
}

const searchCallers = searchOfCallers((project, definition) => ({
  found: probesIn(project).get(definition),
  next: callersOf(project, definition)
    .calls.filter((spot) => !comesWithWork(spot))
    .map(({ unit }) => outerDefinition(unit)),
}));

/** Whether the function returns, or jumps to a label, as soon as this call has failed. */
function leavesOnFailure({ body }: Unit, call: Call): boolean {
  const test = call.step.kind === 'if' ? call.step : stepAfter(call.step);
  const leaves = ({ guard, from }: Step) => guard?.kind === 'if' && /^(?:return|goto)$/.test(body.tokens.at(from));
  return test !== undefined && !HAS_SUCCEEDED.test(body.tokens.spell(test)) && stepsUnder(body, test).some(leaves);
}

export function whyMayRunWithoutGpu(unit: Unit, site: Call): string | undefined {
  if (comesWithWork({ unit, index: site.from })) return undefined;
  const allocation = sitesOf(unit)
    .calls.filter((call) => kindOf(call.target) === 'create')
    .filter((call) => endingOf(unit, call) === 'survives' || hasTestedOutput(unit, call))
    .find((call) => site.from < call.from || !leavesOnFailure(unit, call));
  const place = allocation
    ? placeOf({ unit, index: allocation.from })
    : searchCallers(unit.project, outerDefinition(unit)).next().value;
  return place && `the program goes on if the call at ${place} fails, so this one may also run without a GPU`;
}
