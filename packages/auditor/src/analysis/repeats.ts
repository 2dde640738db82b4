// Macros that evaluate an argument more than once.
import { type Step, guardsOf } from '@cuguard/cuda-source';
import type { Problem } from '../finding.ts';
import { oncePer, remember } from '../maps.ts';
import type { Project, Unit } from '../project/project.ts';
import type { Definition } from '../project/summary.ts';
import { expansionsOf, flawIn, meaningsOfCallee } from './definitions.ts';
import { calleesAround, isUnevaluated, positionAmong } from './expression.ts';

const DEEPEST_MACRO = 20;
const MOST_EXPANSIONS = 20;

export interface Evaluation {
  happens: boolean;
  /** One for each macro that repeats it. */
  flaws: Problem[];
}

const ONCE: Evaluation = { happens: true, flaws: [] };

const memoryOf = oncePer(
  (project: Project) => project,
  () => new Map<Definition, Map<number, Evaluation>>(),
);

function areExclusive(first: Step, second: Step): boolean {
  return guardsOf(first).some(
    (one) =>
      one.kind === 'switch' ||
      guardsOf(second).some((other) => other.condition === one.condition && other.kind !== one.kind),
  );
}

function inMacro(unit: Unit, position: number, depth: number): Evaluation {
  const { flow } = unit.body;
  const uses = expansionsOf(unit, position)
    .slice(0, MOST_EXPANSIONS)
    .map((index) => ({ step: flow.stepAt(index) ?? flow.entry, ...evaluationAt(unit, index, depth + 1) }))
    .filter(({ happens }) => happens);
  const repeats = uses.some((one, index) => uses.slice(0, index).some((other) => !areExclusive(other.step, one.step)));
  const own = repeats ? [flawIn(unit, 'evaluates its argument twice, so it repeats the call that it is given')] : [];
  return { happens: uses.length > 0, flaws: [...new Set([...own, ...uses.flatMap(({ flaws }) => flaws)])] };
}

export function evaluationIn(project: Project, macro: Definition, position: number, depth = 0): Evaluation {
  const known = remember(memoryOf(project), macro, () => new Map<number, Evaluation>());
  if (macro.kind !== 'macro' || !macro.takesArguments || depth > DEEPEST_MACRO) return ONCE;
  return remember(known, position, () => {
    known.set(position, ONCE); // for a macro that names itself
    const [unit] = project.unitsOf(macro);
    return unit ? inMacro(unit, position, depth) : ONCE;
  });
}

/** What the macros around a token do to it. */
export function evaluationAt(unit: Unit, index: number, depth = 0): Evaluation {
  const { project, body } = unit;
  const { tokens } = body;
  const step = body.flow.stepAt(index);
  if (!step) return ONCE;
  const around = calleesAround(tokens, index, step).map((callee) => {
    const name = tokens.at(callee);
    const macros = meaningsOfCallee(unit, callee);
    if (macros.length === 0) return { ...ONCE, happens: !/STR(?:ING|\b)/.test(name) };
    const position = positionAmong(tokens, tokens.argumentsOf(callee), index);
    const each = macros.map((macro) => evaluationIn(project, macro, position, depth));
    return { happens: each.some(({ happens }) => happens), flaws: each.flatMap(({ flaws }) => flaws) };
  });
  const happens = !isUnevaluated(tokens, index, step) && around.every((each) => each.happens);
  return { happens, flaws: happens ? around.flatMap(({ flaws }) => flaws) : [] };
}
