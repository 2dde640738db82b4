// Whether a program that tests a status ends on a failure, or goes on.
import { type Span, type Step, guardsOf, isName } from '@cuguard/cuda-source';
import { stepAfter } from '../../analysis/after-call.ts';
import { meaningsOf } from '../../analysis/definitions.ts';
import { useOf } from '../../analysis/expression.ts';
import { readsOf } from '../../analysis/variables.ts';
import { MOST_STEPS } from '../../limits.ts';
import type { Unit } from '../../project/project.ts';
import { HAS_SUCCEEDED, stepsUnder } from './handling.ts';

const DEEPEST_CALL = 5;
// These two judge names from outside the repository.
const NEVER_RETURNS = /abort|fatal|panic|throw|terminate|^(?:_|quick_)?exit$|^(?:errx?|AT_ERROR)$/i;
const NAMES_A_CHECK = /^(?!.*(?:warn|expect|handled|ignore|log|print|GetError)).*(?:check|chk|assert|verify|safe|try)/i;

const NAMES_A_FAILURE = /\b(?:cudaError[A-Z]|CUDA_ERROR_|[A-Z]+_STATUS_(?!SUCCESS)[A-Z])/;
// As in "assert(status != cudaSuccess)" and "check(status, /* abort */ false)".
const ACCEPTS_A_FAILURE = /_NE\(|!=\w*(?:Success|SUCCESS)|,false[,)]/;

/** "ends" includes a throw. "ignored" means that nothing looks at the status. */
export type Ending = 'ends' | 'survives' | 'returned' | 'ignored';

/** The function or macro that a statement calls, and its arguments. */
function callIn({ body: { tokens } }: Unit, { from, to }: Step): { name: string; given: string } | undefined {
  let at = from;
  while (tokens.at(at) === '(' || tokens.at(at) === '::') at++;
  while (at < to && tokens.at(at + 1) === '::') at += 2;
  const opener = tokens.argumentsOf(at);
  if (!isName(tokens.at(at)) || (opener < 0 && at + 1 < to)) return undefined;
  return { name: tokens.at(at), given: opener < 0 ? '' : tokens.spell(tokens.inside(opener)) };
}

function unitsNamed({ project, source }: Unit, name: string): Unit[] {
  return meaningsOf(project, name, source.path).flatMap((each) => project.unitsOf(each));
}

/** The function or macro that a statement calls. */
export function unitsCalledBy(unit: Unit, step: Step): Unit[] {
  const name = step.kind === 'plain' ? callIn(unit, step)?.name : undefined;
  return name ? unitsNamed(unit, name) : [];
}

/** Whether a statement is sure to throw, or to end the program as a failure. */
export function alwaysEnds(unit: Unit, step: Step, depth: number): boolean {
  const { tokens, name: within } = unit.body;
  const isSuccess = (code: string) => /^(?:0|EXIT_SUCCESS|77|\w*SKIP\w*)$/.test(code); // 77 skips a test
  if (tokens.at(step.from) === 'throw') return true;
  if (step.kind === 'return') return within === 'main' && !isSuccess(tokens.spell({ ...step, from: step.from + 1 }));
  const call = step.kind === 'plain' && depth < DEEPEST_CALL ? callIn(unit, step) : undefined;
  if (!call || (/exit/i.test(call.name) && isSuccess(call.given))) return false;
  if (NAMES_A_CHECK.test(call.name) && /^(?:0|false)\b/.test(call.given)) return true;
  const callees = unitsNamed(unit, call.name);
  if (callees.length === 0) return NEVER_RETURNS.test(call.name);
  return callees.some((each) => each.body.flow.steps.some((one) => !one.guard && alwaysEnds(each, one, depth + 1)));
}

/** Whether a function or macro that is given a status ends on a failure, and has no other way to report one. */
function isFatalCheck(unit: Unit, name: string, depth = 0): boolean {
  const callees = unitsNamed(unit, name);
  if (callees.length === 0 || depth >= DEEPEST_CALL) return NAMES_A_CHECK.test(name);
  return callees.some((each) => {
    const { tokens, flow, kind } = each.body;
    const reports = (step: Step) =>
      tokens.at(step.from) === 'goto' || (step.kind === 'return' && (kind === 'macro' || step.to > step.from + 1));
    const ends = (step: Step) => {
      const inner = step.kind === 'plain' ? callIn(each, step)?.name : undefined;
      return alwaysEnds(each, step, 0) || (inner !== undefined && isFatalCheck(each, inner, depth + 1));
    };
    return !flow.steps.some(reports) && flow.steps.some(ends);
  });
}

/** Whether one branch of an `if` ends the program. */
export function branchEnds(unit: Unit, test: Step, branch: 'if' | 'else'): boolean {
  return stepsUnder(unit.body, test).some((step) => step.guard?.kind === branch && alwaysEnds(unit, step, 0));
}

/** The same for the branch that it takes if the status which it tests is a failure. */
function failureBranchEnds(unit: Unit, test: Step): boolean {
  const spelled = unit.body.tokens.spell(test);
  if (NAMES_A_FAILURE.test(spelled)) return false; // which ones end it is not known
  return branchEnds(unit, test, HAS_SUCCEEDED.test(spelled) === spelled.startsWith('!') ? 'if' : 'else');
}

function endingOfVariable(unit: Unit, step: Step, variable: number, depth: number): Ending {
  const { tokens, flow } = unit.body;
  const next = stepAfter(step);
  if (next?.kind === 'if' && tokens.slice(next).includes(tokens.at(variable)) && failureBranchEnds(unit, next))
    return 'ends';
  const { reads, escapes, isPartial } = readsOf(unit, tokens.at(variable), variable);
  if (escapes || isPartial) return 'survives';
  const endings = reads.map((from) => ({
    step: flow.stepAt(from),
    is: endingOf(unit, { from, to: from + 1 }, depth + 1),
  }));
  const fatal = endings.filter(({ is }) => is === 'ends').map(({ step }) => step);
  // A read in or after a fatal test changes nothing, and nor does one that only leads to such a test.
  const isHarmless = (step: Step | undefined) =>
    step !== undefined &&
    fatal.some(
      (test) =>
        test !== undefined &&
        ((test.from <= step.from && guardsOf(test).every((guard) => guardsOf(step).includes(guard))) ||
          (test.guard?.condition === step && test.guard.kind === 'if')),
    );
  if (endings.some(({ step, is }) => is === 'survives' && !isHarmless(step))) return 'survives';
  if (endings.some(({ step, is }) => is === 'returned' && !isHarmless(step))) return 'returned';
  return fatal.length > 0 ? 'ends' : 'ignored';
}

/** What the code around a status does about a failure. */
export function endingOf(unit: Unit, status: Span, depth = 0): Ending {
  const { body } = unit;
  const step = body.flow.stepAt(status.from);
  if (!step || depth > DEEPEST_CALL) return 'survives';
  if (step.kind === 'if' && failureBranchEnds(unit, step)) return 'ends';
  if (step.guard?.kind === 'if' && branchEnds(unit, step.guard.condition, 'if')) return 'ends';
  const use = useOf(body, status, step);
  if (use.kind === 'discarded' || use.kind === 'waived') return 'ignored';
  if (use.kind === 'returned' && !alwaysEnds(unit, step, 0)) return 'returned';
  if (use.kind === 'stored' && step.kind === 'plain') return endingOfVariable(unit, step, use.variable, depth);
  const name = callIn(unit, step)?.name;
  // Its own arguments do not count.
  const spelled = body.tokens.spell({ ...step, to: status.from }) + body.tokens.spell({ ...step, from: status.to });
  if (NAMES_A_FAILURE.test(spelled) || ACCEPTS_A_FAILURE.test(spelled)) return 'survives';
  const isChecked = step.kind === 'plain' && name !== undefined && isFatalCheck(unit, name);
  return isChecked || alwaysEnds(unit, step, 0) ? 'ends' : 'survives';
}

/** Whether any of these words may lead to a throw, as a check from outside the repository may. */
function leadsToThrow(unit: Unit, words: string[], seen: Set<string>): boolean {
  return words.some((word) => {
    if (seen.size === seen.add(word).size || word === 'assert' || !/^\w+$/.test(word)) return false;
    const callees = unitsNamed(unit, word);
    if (callees.length === 0) return /throw|^AT_ERROR$/i.test(word) || NAMES_A_CHECK.test(word);
    return (
      seen.size > MOST_STEPS || callees.some((each) => leadsToThrow(each, each.body.tokens.slice(each.body), seen))
    );
  });
}

/** Whether the test of the status at this token may end the program by an exception. */
export function mayThrow(unit: Unit, index: number): boolean {
  const { body } = unit;
  const step = body.flow.stepAt(index);
  const check = step?.kind === 'plain' ? callIn(unit, step)?.name : undefined;
  return leadsToThrow(unit, check ? [check] : body.tokens.slice(body), new Set());
}

/** Whether a token is in a try block with a handler that lets the program go on. */
export function isInForgivingTry(unit: Unit, index: number): boolean {
  const { tokens, flow, from } = unit.body;
  for (let brace = tokens.enclosing(index); brace >= from; brace = tokens.enclosing(brace)) {
    if (tokens.at(brace - 1) !== 'try') continue;
    const handlers = flow.steps.filter(
      ({ guard }) => guard?.kind === 'catch' && guard.condition.from === tokens.skip(brace),
    );
    if (!handlers.some((step) => alwaysEnds(unit, step, 0))) return true;
  }
  return false;
}
