// What the expression around a function, or around a pointer to one, does with it.
import { type Span, type Tokens, isName, isWord } from '@cuguard/cuda-source';
import { isMember, startOfName } from '../project/declarations.ts';
import { positionAmong } from './expression.ts';

const FARTHEST_OPERAND = 300;
const ONLY_LOOKS = /^(?:decltype|sizeof|typeid|void)$|assert/i;

export type Handling =
  | { kind: 'called'; call: Span }
  /** `variable` is the token that names the variable, the member or the array. */
  | { kind: 'stored'; variable: number }
  | { kind: 'argument'; callee: number; position: number; call: Span }
  /** `unused` if it is only compared, overwritten or named for its type. */
  | { kind: 'returned' | 'unused' | 'unknown' };

/** The token after ".operator()" or ".template operator()<T>", if that starts here. */
function operatorEnd(tokens: Tokens, index: number): number {
  const operator = index + (tokens.at(index + 1) === 'template' ? 2 : 1);
  if (tokens.at(index) !== '.' || !tokens.match(operator, 'operator', '(', ')')) return index;
  return Math.max(operator + 3, tokens.at(operator + 3) === '<' ? tokens.anglePartner(operator + 3) + 1 : 0);
}

/** With what selects it or selects from it: "&a::f<T>", "(*p)" and "ops->table[i].run". */
function widen(tokens: Tokens, value: Span): Span {
  let [from, to] = [startOfName(tokens, value.from), value.to];
  if (tokens.at(to) === '<' && tokens.anglePartner(to) > 0) to = tokens.anglePartner(to) + 1;
  for (;;) {
    if (tokens.at(to) === '[') to = tokens.skip(to);
    else if (operatorEnd(tokens, to) > to) to = operatorEnd(tokens, to);
    else if (/^(?:\.|->|::)$/.test(tokens.at(to)) && isName(tokens.at(to + 1))) to += 2;
    else if (/^(?:[&*]|\.|->)$/.test(tokens.at(from - 1)))
      from -= isMember(tokens, from) && isWord(tokens.at(from - 2)) ? 2 : 1;
    else return { from, to };
  }
}

/** The template that has a value among its arguments, as "apply<f>" has. */
function templateAround(tokens: Tokens, { from, to }: Span): Span | undefined {
  if (!/^[<,]$/.test(tokens.at(from - 1)) || !/^[>,]$/.test(tokens.at(to))) return undefined;
  const limit = Math.max(tokens.enclosing(from), from - FARTHEST_OPERAND);
  for (let index = from - 1; index > limit; index = tokens.skipBack(index))
    if (tokens.at(index) === '<' && tokens.anglePartner(index) >= to) return { from: index - 1, to: index };
  return undefined;
}

/** The name that is given a value by the "=" or the "{" at `index`. */
function targetBefore(tokens: Tokens, index: number): Handling {
  let at = index - 1;
  while (tokens.at(at) === ']' && tokens.partner(at) > 0) at = tokens.partner(at) - 1;
  // In "void (*name)(int) = f" and "void (*table[2])(int) = {f, g}", the name is in the first parentheses.
  if (tokens.at(at) === ')' && tokens.at(tokens.partner(at) - 1) === ')')
    return targetBefore(tokens, tokens.partner(at) - 1);
  const isThroughPointer = tokens.at(at - 1) === '*' && /^[;{})]$/.test(tokens.at(at - 2));
  return isName(tokens.at(at)) && !isThroughPointer ? { kind: 'stored', variable: at } : { kind: 'unknown' };
}

/** `statement` is the statement or the condition that the value is in. */
export function handlingOf(tokens: Tokens, start: Span, statement: Span): Handling {
  const value = widen(tokens, start);
  const { from, to } = value;
  if (tokens.at(to) === '(') return { kind: 'called', call: { from: start.from, to: tokens.skip(to) } };
  if (isName(tokens.at(to))) return { kind: 'stored', variable: to }; // an object of a class that can be called
  if (/^(?:[!=]?=|&&|\|\||\?)$/.test(tokens.at(to)) || /^(?:[!=]=|!|&&|\|\|)$/.test(tokens.at(from - 1)))
    return { kind: 'unused' };
  const template = templateAround(tokens, value);
  if (template) return handlingOf(tokens, template, statement);

  const opener = tokens.enclosing(from) >= statement.from ? tokens.enclosing(from) : -1;
  const limit = Math.max(opener + 1, statement.from);
  for (
    let index = from - 1, hops = 0;
    index >= limit && hops < FARTHEST_OPERAND;
    index = tokens.skipBack(index), hops++
  ) {
    if (/^[,;]$/.test(tokens.at(index))) break;
    if (tokens.at(index) === '=') return targetBefore(tokens, index);
    if (tokens.at(index) === 'return') return { kind: 'returned' };
  }
  if (opener < 0) return { kind: tokens.match(statement.from - 2, 'if', '(') ? 'unused' : 'unknown' };

  const whole = { from: opener, to: tokens.skip(opener) };
  const callee = opener > statement.from ? tokens.calleeOf(opener) : -1;
  const name = tokens.at(callee);
  if (tokens.at(opener) !== '(')
    return isName(name) ? targetBefore(tokens, opener) : handlingOf(tokens, whole, statement);
  if (ONLY_LOOKS.test(name)) return { kind: 'unused' };
  if (/_cast$|^(?:forward|move)$/.test(name)) return handlingOf(tokens, { ...whole, from: callee }, statement);
  if (!isName(name)) return handlingOf(tokens, whole, statement);
  return { kind: 'argument', callee, position: positionAmong(tokens, opener, from), call: { ...whole, from: callee } };
}
