// The places at which a program learns that CUDA has failed, and goes on.
import { type Body, type Span, type Step, isName } from '@cuguard/cuda-source';
import { stepAfter } from '../../analysis/after-call.ts';
import { useOf } from '../../analysis/expression.ts';
import { localDeclarationOf } from '../../analysis/locals.ts';
import { ownCallsIn } from '../../analysis/own-calls.ts';
import { type Call, sitesOf } from '../../analysis/sites.ts';
import { readsOf } from '../../analysis/variables.ts';
import { oncePer } from '../../maps.ts';
import { type Project, type Unit, isStatusType } from '../../project/project.ts';
import type { Definition } from '../../project/summary.ts';
import { returnTypeOf } from '../../project/types.ts';
import { THRUST_VECTOR, kindOf, looksForGpu, readsLastError } from './call-kinds.ts';
import { callersOf, outerDefinition } from './callers.ts';
import { branchEnds, endingOf, isInForgivingTry, unitsCalledBy } from './endings.ts';
import { HAS_SUCCEEDED, stepsUnder } from './handling.ts';
import { calleesAt, namesLeadingTo, placeOf } from './names.ts';
import { hasTestedOutput } from './outputs.ts';

interface Origin {
  /** The place of the call that fails. */
  place: string;
  /** Whether the failure is kept in a global or a member, where the function's callers may read it. */
  isKept: boolean;
}

/** A call whose failure the program survives, the use of a function that has one, or a try block. */
export interface Survival extends Origin, Span {
  step: Step | undefined;
  /** The token at which the function acts on the status. It is further on if the status is stored. */
  testedAt: number;
  /** Whether the test sets a flag, local or not. */
  isFlagged: boolean;
  /** Whether the function returns, or jumps to a label, as soon as it sees the failure. */
  leaves: boolean;
}

/** A statement that runs on a failure. */
interface Reaction {
  body: Body;
  step: Step;
}

const setsFlag = ({ body, step }: Reaction) =>
  /^[\w.>-]+(?:\|?=(?:true|false|-?[01])|\+\+)$/.test(body.tokens.spell(step));

const setsLocal = ({ body, step }: Reaction) => localDeclarationOf(body, step.from) !== undefined;

const isJump = ({ body, step }: Reaction) =>
  step.guard?.kind === 'if' && /^(?:return|goto)$/.test(body.tokens.at(step.from));

const conditionalStepsOf = ({ body }: Unit): Reaction[] =>
  body.flow.steps.filter(({ guard }) => guard).map((step) => ({ body, step }));

/** For a try block, a lambda, or a call whose result says nothing of the failure inside it. */
function untestedSurvival({ body }: Unit, { from, to }: Span, { place, isKept }: Origin): Survival {
  return { from, to, step: body.flow.stepAt(from), place, isKept, testedAt: to, isFlagged: isKept, leaves: false };
}

/** For a call whose result or output the function can test. */
function testedSurvival(unit: Unit, call: Span, origin: Origin): Survival {
  const { body } = unit;
  const { tokens, flow } = body;
  const survival = untestedSurvival(unit, call, origin);
  const { step } = survival;
  if (!step) return survival;
  const use = useOf(body, call, step);
  const stored = use.kind === 'stored' ? readsOf(unit, tokens.at(use.variable), use.variable) : undefined;
  const readers = (stored?.reads ?? []).toSorted((left, right) => left - right).flatMap((at) => flow.stepAt(at) ?? []);
  const firstTest = readers.find(({ kind }) => kind === 'if');
  const test = step.kind === 'if' ? step : use.kind === 'discarded' ? stepAfter(step) : firstTest;
  // The test is in this function, or in a macro or a function that is given the status.
  const own = test?.kind === 'if' ? stepsUnder(body, test).map((each) => ({ body, step: each })) : [];
  const inCheck = use.kind === 'argument' ? unitsCalledBy(unit, step).flatMap(conditionalStepsOf) : [];
  const flags = [...own, ...inCheck].filter(setsFlag);
  const isAssigned = step.kind === 'plain' && tokens.at(call.from - 1) === '=';
  const isKept =
    origin.isKept || (isAssigned && localDeclarationOf(body, call.from - 2) === undefined) || !flags.every(setsLocal);
  return {
    ...survival,
    isKept,
    isFlagged: isKept || flags.length > 0 || stored?.escapes === true,
    testedAt: (firstTest ?? readers.at(-1))?.from ?? call.to,
    leaves:
      (test !== undefined && own.some(isJump) && !HAS_SUCCEEDED.test(tokens.spell(test))) ||
      inCheck.some((each) => each.body.kind === 'macro' && isJump(each)),
  };
}

const returnsOutcome = (unit: Unit) => returnTypeOf(unit.body).some((word) => word === 'bool' || isStatusType(word));

/** Whether a later `if` names the variable of "call(&count)", and ends the program. */
function isOutputFatal(unit: Unit, call: Call): boolean {
  const { tokens, flow } = unit.body;
  const isTest = (step: Step) =>
    step.kind === 'if' && step.from > call.from && tokens.slice(step).includes(tokens.at(call.to - 2));
  const test = flow.steps.find(isTest);
  return test !== undefined && branchEnds(unit, test, 'if');
}

const mayShowFailure = (name: string) => kindOf(name) !== undefined || looksForGpu(name) || readsLastError(name);

/** Whether the program sees this call's failure in its output, as in a count of 0 or a null pointer, and goes on. */
export function isAnsweredByOutput(unit: Unit, call: Call): boolean {
  const asks = /DeviceCount$|DeviceGetCount$|DriverGetVersion$/.test(call.target);
  return (asks || (kindOf(call.target) === 'create' && hasTestedOutput(unit, call))) && !isOutputFatal(unit, call);
}

function isSurvived(unit: Unit, call: Call): boolean {
  const ending = endingOf(unit, call);
  if (ending === 'ends') return false;
  // Once a check has shown that there is a GPU, a property that cannot be read fails nothing else.
  const isChecked = (earlier: Call) => earlier.from < call.from && endingOf(unit, earlier) === 'ends';
  if (kindOf(call.target) === 'read' && sitesOf(unit).calls.some(isChecked)) return false;
  if (ending === 'ignored') return isAnsweredByOutput(unit, call);
  if (looksForGpu(call.target)) return !isOutputFatal(unit, call);
  // A status that is returned as it is leaves the decision to the caller.
  return ending === 'survives' || !returnTypeOf(unit.body).some(isStatusType);
}

const namesForCudaIn = oncePer(
  (project: Project) => project,
  (project) => namesLeadingTo(project, (name) => mayShowFailure(name) || name === THRUST_VECTOR),
);

function forgivingBlocksIn(unit: Unit): Span[] {
  const { project, body } = unit;
  const blocks: Span[] = [];
  body.forEachToken((word, at) => {
    if (word === 'try' && isInForgivingTry(unit, at + 2)) blocks.push(body.tokens.inside(at + 1));
  });
  return blocks.filter((block) => body.tokens.slice(block).some((word) => namesForCudaIn(project).has(word)));
}

function ownSurvivalsIn(unit: Unit): Survival[] {
  const originAt = ({ from }: Span) => ({ place: placeOf({ unit, index: from }), isKept: false });
  const calls = [
    ...sitesOf(unit).calls.filter((call) => mayShowFailure(call.target) && isSurvived(unit, call)),
    ...ownCallsIn(unit).filter((call) => endingOf(unit, call) === 'survives'),
  ];
  return [
    ...calls.map((call) => testedSurvival(unit, call, originAt(call))),
    ...forgivingBlocksIn(unit).map((block) => untestedSurvival(unit, block, originAt(block))),
  ];
}

/** The functions and macros that lead to a survived failure. */
const survivorsIn = oncePer(
  (project: Project) => project,
  (project) => {
    const survivors = new Map<Definition | undefined, Origin>();
    const add = (definition: Definition | undefined, { place, isKept }: Origin) => {
      const known = survivors.get(definition);
      if (!definition || (known && (known.isKept || !isKept))) return;
      survivors.delete(definition); // so that the loop below comes to it again
      survivors.set(definition, { place, isKept });
    };
    for (const definition of [...project.summaries.values()].flatMap(({ definitions }) => definitions)) {
      if (definition.isKernel || !definition.mentions.some((name) => namesForCudaIn(project).has(name))) continue;
      const units = project.unitsOf(definition).flatMap((unit) => unit.body.family.map((body) => ({ ...unit, body })));
      for (const survival of units.flatMap(ownSurvivalsIn)) add(definition, survival);
    }
    for (const [definition, origin] of survivors)
      for (const { unit } of definition ? callersOf(project, definition).calls : []) add(outerDefinition(unit), origin);
    return survivors;
  },
);

/** Those of a body itself, of its lambdas, and of what it calls. */
export const survivalsIn = oncePer(
  ({ body }: Unit) => body,
  (unit): Survival[] => {
    const { project, body } = unit;
    const survivals = ownSurvivalsIn(unit);
    for (const child of body.children)
      for (const inner of survivalsIn({ ...unit, body: child }))
        survivals.push(untestedSurvival(unit, { from: child.head.from, to: child.to }, inner));
    body.forEachToken((word, at) => {
      if (!isName(word) || !namesForCudaIn(project).has(word)) return;
      const call = { from: at, to: body.tokens.skip(Math.max(at, body.tokens.argumentsOf(at))) };
      for (const callee of calleesAt(unit, at)) {
        const origin = survivorsIn(project).get(callee);
        if (origin)
          survivals.push(
            (project.unitsOf(callee).some(returnsOutcome) ? testedSurvival : untestedSurvival)(unit, call, origin),
          );
      }
    });
    return survivals;
  },
);
