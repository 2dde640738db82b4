// What can be told of names from the tokens around them.
import { type Body, type Tokens, isName, isWord } from '@cuguard/cuda-source';

const LONGEST_TYPE = 60;
const PRECEDES_EXPRESSION = /^(?:return|co_return|else|do|case|throw|goto|new|delete|sizeof|and|or|not)$/;

/** Whether a name follows a word that can only be its type. */
export function followsType(tokens: Tokens, index: number): boolean {
  const before = tokens.at(index - 1);
  return isWord(before) && !PRECEDES_EXPRESSION.test(before);
}

export function isMember(tokens: Tokens, index: number): boolean {
  const before = tokens.at(index - 1);
  if (before === '::') return isName(tokens.at(index - 2)) || tokens.at(index - 2) === '>';
  return before === '.' || before === '->';
}

const FOLLOWS_VALUE = new Set(['', ',', ';', ')', '}', ':', '<', '>', '[']);

/** Whether a name that has this token after it could be a function that is not called there, or a table of them. */
export const mayBeFunctionValue = (next: string): boolean => FOLLOWS_VALUE.has(next);

/** Where a name starts, with its qualifiers, as in "::a::b<T>::name". */
export function startOfName(tokens: Tokens, index: number): number {
  let start = tokens.at(index - 1) === 'template' && tokens.at(index - 2) === '::' ? index - 1 : index;
  while (tokens.at(start - 1) === '::') {
    const qualifier = tokens.calleeOf(start - 1);
    if (!isName(tokens.at(qualifier))) return start - 1;
    start = qualifier;
  }
  return start;
}

/** Where the type before a declared name starts. */
export function startOfType(tokens: Tokens, name: number): number {
  let from = name;
  while (name - from < LONGEST_TYPE) {
    const before = tokens.at(from - 1);
    if (before === '>' && tokens.anglePartner(from - 1) >= 0) from = tokens.anglePartner(from - 1);
    else if (isWord(before) || /^(?:[*&]|&&|::)$/.test(before)) from--;
    else break;
  }
  return from;
}

/** Whether a name is being declared, as in "T name", "T* name = p" and "vector<T> name(n)". */
export function isDeclarator(tokens: Tokens, index: number): boolean {
  const start = startOfName(tokens, index);
  let before = start - 1;
  while (/^(?:[*&]|const|__restrict_*)$/.test(tokens.at(before))) before--;
  if (tokens.at(before) === '&&' && tokens.at(before - 1) === 'auto') return true;
  if (tokens.match(before, '(', '*') && tokens.match(index + 1, ')', '(')) return followsType(tokens, before);
  if (before < start - 1 && !/^[=;,):[]$/.test(tokens.at(index + 1))) return false;
  return followsType(tokens, before + 1) || (tokens.at(before) === '>' && tokens.anglePartner(before) >= 0);
}

/** An unnamed parameter has an empty name. */
export function parameterNames({ tokens, parameters = [], kind }: Body): string[] {
  return parameters.map((parameter) => {
    if (kind === 'macro') return tokens.at(parameter.from) === '...' ? '__VA_ARGS__' : tokens.at(parameter.from);
    const [declaration = parameter] = tokens.split(parameter, '=');
    const pointer = tokens.outermost(declaration).find((index) => tokens.match(index, '(', '*'));
    if (pointer !== undefined) return tokens.slice(tokens.inside(pointer)).findLast(isName) ?? '';
    const words = tokens.outermost(declaration).map((index) => tokens.at(index));
    return words.slice(1).findLast((word) => isName(word) && !word.startsWith('__')) ?? '';
  });
}

/** The names that a macro declares for itself. */
export function localNames({ tokens, from, to }: Body): Set<string> {
  const isDeclared = (index: number) =>
    index > from && isName(tokens.at(index)) && followsType(tokens, index) && /^[=;({]$/.test(tokens.at(index + 1));
  return new Set(tokens.slice({ from, to }).filter((_, offset) => isDeclared(from + offset)));
}

export const isCallOperator = ({ tokens, head }: Body): boolean => tokens.spell(head).includes('operator()(');
