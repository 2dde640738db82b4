// Tells what a brace opens from the tokens before it.
import type { Span } from '../lexer.ts';
import { type Tokens, isName, isWord } from '../tokens.ts';
import type { BodyHead } from './body.ts';

const ATTRIBUTE = /^(?:__\w+__|__declspec|alignas|decltype|noexcept|throw|requires)$/;
const QUALIFIER = /^(?:const|volatile|noexcept|override|final|try|throw|requires|&&?|->|:|__\w+)$/;
const LONGEST_LAMBDA_HEAD = 40;

/** The outermost positions of a declaration, less its template parameters. */
function outline(tokens: Tokens, { from, to }: Span): number[] {
  const positions: number[] = [];
  for (let index = from; index < to; index = tokens.skip(index)) {
    if (tokens.match(index, 'template', '<')) index = Math.max(index, tokens.anglePartner(index + 1));
    else positions.push(index);
  }
  return positions;
}

function parameterList(tokens: Tokens, positions: number[]): number | undefined {
  let list: number | undefined;
  for (const index of positions) {
    const word = tokens.at(index);
    if (list !== undefined && (word === ':' || word === '->' || word === 'requires')) break;
    if (word === '(' && !ATTRIBUTE.test(tokens.at(index - 1))) list = index;
  }
  return list;
}

/** Splits at commas, but not at those of template arguments. */
function parametersIn(tokens: Tokens, list: number): Span[] {
  const parameters: Span[] = [];
  let depth = 0;
  for (const part of tokens.split(tokens.inside(list))) {
    const open = depth > 0 ? parameters.pop() : undefined;
    parameters.push({ from: open?.from ?? part.from, to: part.to });
    for (const word of tokens.slice(part)) depth += word === '<' ? 1 : word === '>' ? -1 : 0;
  }
  return parameters;
}

function functionHead(tokens: Tokens, head: Span, list: number | undefined): BodyHead {
  if (list === undefined) return { kind: 'function', name: '', nameAt: head.from, head, parameters: [] };
  const nameAt = tokens.calleeOf(list);
  const name = isName(tokens.at(nameAt)) ? (tokens.at(nameAt - 1) === '~' ? '~' : '') + tokens.at(nameAt) : '';
  return { kind: 'function', name, nameAt, head, parameters: parametersIn(tokens, list) };
}

export function holdsStatements(tokens: Tokens, opener: number): boolean {
  const inside = tokens.inside(opener);
  if (/^(?:if|for|while|switch|try)$/.test(tokens.at(inside.from))) return true;
  for (let index = inside.from; index < inside.to; index = tokens.skip(index))
    if (tokens.at(index) === ';') return true;
  return false;
}

/** What the brace after `head` opens, where declarations are expected. After a `value`, the declaration goes on. */
export function classifyBrace(tokens: Tokens, head: Span): BodyHead | 'namespace' | 'class' | 'value' {
  const positions = outline(tokens, head);
  const words = positions.map((index) => tokens.at(index));
  if (words.includes('namespace') || words.at(-2) === 'extern') return 'namespace';
  if (words.includes('=') && !words.includes('operator')) return 'value';
  const list = parameterList(tokens, positions);
  const afterList = list === undefined ? undefined : tokens.at(tokens.skip(list));
  if (afterList !== '{' && !QUALIFIER.test(afterList ?? '')) {
    if (words.includes('enum')) return 'value';
    if (words.some((word) => /^(?:class|struct|union)$/.test(word))) return 'class';
  }
  if (list === undefined) return holdsStatements(tokens, head.to) ? functionHead(tokens, head, list) : 'value';
  const initialisesMembers = positions.some((index) => index > list && tokens.at(index) === ':');
  const last = tokens.at(head.to - 1);
  return initialisesMembers && (isWord(last) || last === '>') ? 'value' : functionHead(tokens, head, list);
}

/** Undefined unless the brace opens a lambda. One that is assigned to a variable takes its name. */
export function lambdaHead(tokens: Tokens, brace: number): BodyHead | undefined {
  let [index, list] = [brace - 1, -1];
  for (let hops = 0; tokens.at(index) !== ']'; hops++, index = tokens.skipBack(index)) {
    const word = tokens.at(index);
    if (hops > LONGEST_LAMBDA_HEAD || !(isWord(word) || /^(?:[)<>*&]|->|::)$/.test(word))) return undefined;
    if (word === ')') list = tokens.partner(index);
    if (word === '>' && tokens.anglePartner(index) >= 0) index = tokens.anglePartner(index); // as in "[]<int A, int B>"
  }
  const from = tokens.partner(index);
  const before = tokens.at(from - 1);
  const isSubscript = (isWord(before) && before !== 'return') || before === ']' || before === ')' || before === '>';
  if (from < 0 || isSubscript || tokens.at(from + 1) === '[') return undefined;
  const isNamed = before === '=' && isName(tokens.at(from - 2));
  return {
    kind: 'lambda',
    name: isNamed ? tokens.at(from - 2) : '',
    nameAt: isNamed ? from - 2 : from,
    head: { from, to: brace },
    parameters: list < 0 ? [] : parametersIn(tokens, list),
  };
}

/** Whether a brace among statements opens a class. */
export function opensLocalClass(tokens: Tokens, brace: number): boolean {
  for (let index = brace - 1; brace - index < LONGEST_LAMBDA_HEAD; index--) {
    const word = tokens.at(index);
    if (/^(?:class|struct|union)$/.test(word)) return true;
    if (!isWord(word) && !/^(?:[:,<>]|::)$/.test(word)) break;
  }
  return false;
}
