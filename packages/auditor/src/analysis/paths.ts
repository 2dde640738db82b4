// The paths through a body that matter for a check: those on which nothing else has failed already.
import { type Body, type Span, type Step, type Tokens, guardsOf } from '@cuguard/cuda-source';
import { MOST_STEPS } from '../limits.ts';
import { libraryOf } from '../project/project.ts';

const NAMES_A_STATUS =
  /[sS]uccess$|SUCCESS$|^(?:e|rc|ret|res|result|ok)$|(?:^|_)err|Err|ERR|[sS]tatus|STATUS|[fF]ail|FAIL/;

const NAMES_A_SWITCH = /check|enable|debug|ignore/i;

/** Whether a condition is about the status of some other call. */
export const isAboutStatus = (tokens: Tokens, condition: Span): boolean =>
  tokens
    .slice(condition)
    .some((word) => (NAMES_A_STATUS.test(word) && !NAMES_A_SWITCH.test(word)) || libraryOf(word) !== undefined);

/**
 * The steps that may follow each step, on a path from `start`.
 *
 *     if (n) launch; ... if (n) check;     a condition that held at the start still holds
 *     if (copy() != cudaSuccess) return;   a way out after another failure is no path
 *     if (e == cudaSuccess) check;         nor is the way around this check
 */
export function successorsFrom({ tokens }: Body, start: Step): (step: Step) => Step[] {
  const guards = guardsOf(start);
  const ifs = guards.filter(({ condition }) => condition.kind === 'if');
  const known = new Map(ifs.map(({ kind, condition }) => [tokens.spell(condition), kind === 'if' ? 0 : 1]));
  const isAfterFailure = ({ guard }: Step) =>
    guard?.kind === 'catch' ||
    (guard?.kind === 'if' && !guards.includes(guard) && isAboutStatus(tokens, guard.condition));
  return (step) => {
    if ((step.kind === 'return' || tokens.at(step.from) === 'goto') && step.to > step.from && isAfterFailure(step))
      return [];
    if (step.kind !== 'if') return step.next;
    const spelled = tokens.spell(step);
    const branch = known.get(spelled) ?? (/^\w+==cudaSuccess$|^cudaSuccess==\w+$/.test(spelled) ? 0 : undefined);
    return branch === undefined ? step.next : step.next.slice(branch, branch + 1);
  };
}

/** A later "for" that holds a check, such as one over all devices, is taken to run. */
export function isOnlyInLoops({ tokens }: Body, check: Step, start: Step): boolean {
  const shared = guardsOf(start);
  const own = guardsOf(check).filter((guard) => !shared.includes(guard));
  return (
    own.length > 0 && own.every(({ kind, condition }) => kind === 'loop' && tokens.at(condition.from - 2) !== 'while')
  );
}

/** Whether every path from a step to the end of its body meets one of `goals` before it meets any of `traps`. */
export function alwaysReaches(body: Body, start: Step, goals: Set<Step | undefined>, traps?: typeof goals): boolean {
  const successors = successorsFrom(body, start);
  const reached = new Set([start]);
  for (const step of reached) {
    if (step === body.flow.exit || reached.size > MOST_STEPS) return false;
    for (const next of goals.has(step) ? [] : successors(step)) {
      if (traps?.has(next) && !goals.has(next)) return false;
      reached.add(next);
    }
  }
  return true;
}

/** Whether a token is evaluated only if an earlier operand allows it, as in "verbose && check()". */
export function isShortCircuited(tokens: Tokens, value: Span, step: Span): boolean {
  // "n > 0 && last == cudaSuccess" is a test that fails either way.
  if (tokens.at(value.from - 1) === '&&' && tokens.at(value.to) === '==') return false;
  for (let at = value.from; at > step.from;) {
    const from = Math.max(step.from, tokens.enclosing(at) + 1);
    const operator = tokens
      .outermost({ from, to: at })
      .findLast((each) => /^(?:&&|\|\||\?|[,;])$/.test(tokens.at(each)));
    const isOperand = operator !== undefined && !/^[,;]$/.test(tokens.at(operator));
    if (isOperand && !isAboutStatus(tokens, { from, to: operator })) return true;
    at = from - 1;
  }
  return false;
}
