// Whether the last error is tested after a launch, within the body that the launch is in.
import { type Span, isName } from '@cuguard/cuda-source';
import { oncePer, remember } from '../maps.ts';
import type { Project, Unit } from '../project/project.ts';
import type { Definition } from '../project/summary.ts';
import { expansionsOf } from './definitions.ts';
import { effectOf } from './effects.ts';
import { calleesAround, positionAmong } from './expression.ts';
import { macrosAt } from './meanings.ts';
import { whenChosen } from './optional.ts';
import { wrapsLaunchInCheck } from './outside-checks.ts';
import { type Outcome, walk } from './walk.ts';

/** The lives of objects whose destructor checks, such as our launch_scope. */
const scopesIn = oncePer(
  ({ body }: Unit) => body,
  ({ project, source, body }) => {
    const { tokens, to } = body;
    const checksAtEnd = (type: string) => {
      const destructors = project.classes.has(type) ? project.resolve(`~${type}`, source.path) : [];
      return destructors.length > 0 && destructors.every((each) => effectOf(project, each).reads === 'check');
    };
    const scopes: Span[] = [];
    body.forEachToken((word, index) => {
      if (word === 'launch_scope' || (checksAtEnd(word) && isName(tokens.at(index + 1))))
        scopes.push({ from: index, to: tokens.enclosing(index) < 0 ? to : tokens.partner(tokens.enclosing(index)) });
    });
    return scopes;
  },
);

const memoryOf = oncePer(
  (project: Project) => project,
  () => new Map<Definition, Map<number, Outcome | undefined>>(),
);

/** The check that a macro has after every place where it puts an argument, if it has one. */
function checkAfterArgument(project: Project, macro: Definition, position: number): Outcome | undefined {
  const known = remember(memoryOf(project), macro, () => new Map<number, Outcome | undefined>());
  return remember(known, position, () => {
    known.set(position, undefined); // for a macro that names itself
    const [unit] = macro.takesArguments ? project.unitsOf(macro) : [];
    if (!unit) return undefined;
    const { flaws } = effectOf(project, macro);
    const outcomes = expansionsOf(unit, position).map((from) => outcomeWithin(unit, { from, to: from + 1 }));
    return outcomes.length > 0 && outcomes.every(({ kind }) => kind === 'checked')
      ? { kind: 'checked', flaws }
      : undefined;
  });
}

/** The check of a scope's guard, or of a macro that has the launch among its arguments. */
function enclosingCheck(unit: Unit, from: number): Outcome | undefined {
  const { project, body } = unit;
  const { tokens, flow } = body;
  for (const callee of calleesAround(tokens, from, flow.stepAt(from) ?? { from, to: from })) {
    const name = tokens.at(callee);
    if (!project.isDefined(name) && wrapsLaunchInCheck(name)) return { kind: 'checked', flaws: [] };
    const position = positionAmong(tokens, tokens.argumentsOf(callee), from);
    const macros = macrosAt(unit, callee);
    const released = macros.filter((macro) => !whenChosen(macro, macros));
    const check = (released.length > 0 ? released : macros)
      .map((macro) => checkAfterArgument(project, macro, position))
      .find((each) => each !== undefined);
    if (check) return check;
  }
  const isInScope = scopesIn(unit).some((scope) => scope.from < from && from < scope.to);
  return isInScope ? { kind: 'checked', flaws: [] } : undefined;
}

/** `launch` is a launch, or the use of something that leaves one unchecked. */
export function outcomeWithin(unit: Unit, launch: Span): Outcome {
  return enclosingCheck(unit, launch.from) ?? walk(unit, launch);
}
