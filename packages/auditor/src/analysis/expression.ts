// What the expression around a value does with it.
import { type Body, type Span, type Step, type Tokens, isName, isWord, looksLikeMacro } from '@cuguard/cuda-source';
import { isMember } from '../project/declarations.ts';
import { isStatusType } from '../project/project.ts';
import { isAssignment } from './assignments.ts';

const UNEVALUATED = /^(?:sizeof|decltype|noexcept|_*typeof_*|_Generic|__builtin_constant_p)$/;
const FARTHEST_OPERAND = 300;

export type Use =
  | { kind: 'tested' | 'returned' | 'waived' | 'discarded' | 'unclear' }
  /** `rest` is the assignment, if its own value is used. */
  | { kind: 'stored'; variable: number; rest?: Span }
  /** `whole` is the call. */
  | { kind: 'argument'; callee: number; position: number; whole: Span };

/** The names that are called with this token among their arguments, from the inside out. */
export function calleesAround(tokens: Tokens, index: number, step: Span): number[] {
  const callees: number[] = [];
  for (let opener = tokens.enclosing(index); opener > step.from; opener = tokens.enclosing(opener))
    if (tokens.at(opener) === '(' && isWord(tokens.at(tokens.calleeOf(opener)))) callees.push(tokens.calleeOf(opener));
  return callees;
}

export function isUnevaluated(tokens: Tokens, index: number, step: Span): boolean {
  return calleesAround(tokens, index, step).some((callee) => UNEVALUATED.test(tokens.at(callee)));
}

/** Which argument a token is in, from 0. One that is very far from `opener` gets a number that is too small. */
export function positionAmong(tokens: Tokens, opener: number, index: number): number {
  if (index === opener + 1) return 0;
  return tokens.split({ from: opener + 1, to: Math.min(index + 1, opener + FARTHEST_OPERAND) }).length - 1;
}

/** The tokens of its level on either side of a value, as far as a comma, nearest first. */
function neighbours(tokens: Tokens, value: Span, bounds: Span): { before: number[]; after: number[]; slot: Span } {
  const [before, after]: [number[], number[]] = [[], []];
  const goesOn = (index: number, list: number[]) =>
    index >= bounds.from && index < bounds.to && tokens.at(index) !== ',' && list.length < FARTHEST_OPERAND;
  let [left, right] = [value.from - 1, value.to];
  for (; goesOn(left, before); left = tokens.skipBack(left)) before.push(left);
  for (; goesOn(right, after); right = tokens.skip(right)) after.push(right);
  return { before, after, slot: { from: left + 1, to: right } };
}

function useOfStatement({ tokens, kind, flow, from, to }: Body, step: Step): Use {
  if (step.kind === 'return') return { kind: kind === 'macro' ? 'tested' : 'returned' };
  if (step.kind !== 'plain' || tokens.at(step.from) === 'throw') return { kind: 'tested' };
  if (kind === 'macro' && step.from === from && step.to === to) return { kind: 'returned' };
  // The last statement of GCC's "({ ... })" is its value.
  const isValue = kind === 'block' && tokens.match(from - 2, '(', '{') && !isName(tokens.at(from - 3));
  return { kind: isValue && step === flow.steps.at(-1) ? 'tested' : 'discarded' };
}

function useOfTarget(tokens: Tokens, equals: number, slot: Span, isStatement: boolean): Use {
  const variable = equals - 1;
  if (tokens.match(variable - 2, 'std', '::', 'ignore')) return { kind: 'waived' };
  if (!isName(tokens.at(variable)) || isMember(tokens, variable) || /^[*&]$/.test(tokens.at(variable - 1)))
    return { kind: 'tested' };
  const isAll = isStatement && !isAssignment(tokens.at(variable - 1));
  return { kind: 'stored', variable, ...(!isAll && { rest: { from: variable, to: slot.to } }) };
}

export function useOf(body: Body, value: Span, step: Step): Use {
  const { tokens } = body;
  const opener = tokens.enclosing(value.from) >= step.from ? tokens.enclosing(value.from) : -1;
  const bounds = opener < 0 ? step : tokens.inside(opener);
  const { before, after, slot } = neighbours(tokens, value, bounds);
  const has = (indices: number[], pattern: RegExp) => indices.some((index) => pattern.test(tokens.at(index)));

  const next = tokens.at(value.to);
  const endsAtWord = opener < 0 && value.to === step.to && step.to < body.to && isWord(next);
  if (endsAtWord ? !looksLikeMacro(next) : has(after.slice(0, 1), /^[\d"'@#`\\]/)) return { kind: 'unclear' };
  if (value.from - 3 >= step.from && tokens.match(value.from - 3, '(', 'void', ')')) return { kind: 'waived' };
  const colon = after.findIndex((index) => tokens.at(index) === ':');
  if (has(colon < 0 ? after : after.slice(0, colon), /^(?:\?|&&|\|\||and|or)$/)) return { kind: 'tested' };
  if (before.some((index) => tokens.match(index, '<', '<'))) return { kind: 'tested' };
  const equals = before.find((index) => isAssignment(tokens.at(index)));
  if (equals !== undefined) return useOfTarget(tokens, equals, slot, opener < 0 && step.kind === 'plain');

  if (opener < 0) return useOfStatement(body, step);
  if (tokens.at(opener) !== '(') return { kind: 'tested' };
  const callee = opener > step.from ? tokens.calleeOf(opener) : -1;
  const name = tokens.at(callee);
  const whole = { from: callee, to: tokens.skip(opener) };
  if (name === 'static_cast' && tokens.at(callee + 2) === 'void') return { kind: 'waived' };
  if (name === 'void') return { kind: 'waived' };
  if (/_cast$|^(?:int|unsigned|bool)$/.test(name) || isStatusType(name)) return useOf(body, whole, step);
  if (isName(name)) {
    if (isStatusType(tokens.at(callee - 1))) return { kind: 'stored', variable: callee };
    const position = positionAmong(tokens, opener, value.from);
    return { kind: 'argument', callee, position, whole };
  }
  const isGrouping = name !== ']' && (name !== ')' || !isName(tokens.at(tokens.partner(callee) - 1)));
  if (!isGrouping) return { kind: 'tested' };
  return slot.to < bounds.to ? { kind: 'discarded' } : useOf(body, { from: opener, to: whole.to }, step);
}
