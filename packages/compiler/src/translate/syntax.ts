// The small parts of C++'s grammar that several steps of the translation read.
import { type Span, type Tokens, isName } from '@cuguard/cuda-source';

export const EXECUTION_SPACES = ['__global__', '__device__', '__host__'];

/** Words whose parentheses add something to a declaration, and are no part of its declarator. */
const ATTRIBUTES = new Set(['__attribute__', '__attribute', '__declspec', 'alignas', '__launch_bounds__']);
export const TYPE_KEYWORDS = ['class', 'struct', 'union', 'enum', 'typename', 'using'];
export const TYPE_OPERATORS = new Set(['decltype', '__decltype', 'typeof', '__typeof', '__typeof__']);
export const QUALIFIERS = new Set(['const', 'volatile', '__restrict', '__restrict__', '__volatile__', '__const']);
export const BUILT_IN_TYPES = new Set(
  `void bool char wchar_t char8_t char16_t char32_t short int long signed unsigned float double auto __int128 __signed__
   _Complex __complex__`.split(/\s+/),
);
const CASTS = new Set(['static_cast', 'reinterpret_cast', 'const_cast', 'dynamic_cast']);

/** The token after an attribute that starts here, or `index` itself if none does. */
export function skipAttribute(tokens: Tokens, index: number): number {
  if (tokens.match(index, '[', '[')) return tokens.skip(index);
  return ATTRIBUTES.has(tokens.at(index)) && tokens.at(index + 1) === '(' ? tokens.skip(index + 1) : index;
}

/** Whether a `<` can open template arguments, judging by its neighbours. */
export function mayOpenAngle(tokens: Tokens, index: number): boolean {
  const before = tokens.at(index - 1);
  const followsName = isName(before) || before === 'template' || CASTS.has(before);
  return tokens.at(index) === '<' && followsName && tokens.at(index + 1) !== '<';
}

/** The `>` for a `<`, or -1. In `template <int N, bool = N < 4>`, the second `<` is known to compare a value. */
export function closingAngle(tokens: Tokens, opener: number): number {
  const values = new Set(['value']);
  let depth = 1;
  for (let index = opener + 1; tokens.enclosing(index) === tokens.enclosing(opener); index = tokens.skip(index)) {
    const [before, word] = [tokens.at(index - 1), tokens.at(index)];
    if (word === '' || word === ';') break;
    if (isName(word) && (isName(before) || BUILT_IN_TYPES.has(before))) values.add(word);
    if (mayOpenAngle(tokens, index) && !values.has(before)) depth++;
    if (word !== '>') continue;
    const isShift = tokens.at(index + 1) === '>' && depth === 1 && tokens.at(opener - 1) === 'template';
    if (!isShift && --depth === 0) return index;
  }
  return -1;
}

/** The token after this one, or after the brackets or template arguments that it opens. */
export function skipGroup(tokens: Tokens, index: number): number {
  return mayOpenAngle(tokens, index) ? Math.max(index, closingAngle(tokens, index)) + 1 : tokens.skip(index);
}

/** The items of a list of parameters or declarators. */
export function splitList(tokens: Tokens, { from, to }: Span): Span[] {
  const items: Span[] = [];
  let start = from;
  for (let index = from; index < to;) {
    if (tokens.at(index) === ',') {
      items.push({ from: start, to: index });
      start = index + 1;
    }
    const next = skipGroup(tokens, index);
    index = next > to ? index + 1 : next;
  }
  return start < to ? [...items, { from: start, to }] : items;
}

/** The token after a name such as `::a::template b<int>::c`. */
export function skipQualifiedName(tokens: Tokens, start: number): number {
  for (let index = tokens.at(start) === '::' ? start + 1 : start; ; index++) {
    if (tokens.at(index) === 'template') index++;
    index = TYPE_OPERATORS.has(tokens.at(index)) ? tokens.skip(index + 1) : index + 1;
    if (tokens.at(index) === '<') index = skipGroup(tokens, index);
    if (tokens.at(index) !== '::' || tokens.at(index + 1) === '*') return index;
  }
}

/** The first token of the qualified name whose last token is at `last`. */
export function startOfQualifiedName(tokens: Tokens, last: number): number {
  for (let index = last; ; index -= 2) {
    if (tokens.at(index) === '>' && tokens.anglePartner(index) > 0) index = tokens.anglePartner(index) - 1;
    if (tokens.at(index) === ')') index = tokens.partner(index) - 1;
    if (tokens.match(index - 2, '::', 'template')) index--;
    if (tokens.at(index - 1) !== '::') return index;
    const scope = tokens.at(index - 2);
    const isDecltype = scope === ')' && TYPE_OPERATORS.has(tokens.at(tokens.partner(index - 2) - 1));
    if (!isName(scope) && !isDecltype && !(scope === '>' && tokens.anglePartner(index - 2) > 0)) return index - 1;
  }
}

/** The first token of the declaration that has a specifier at `specifier`. */
export function startOfDeclaration(tokens: Tokens, specifier: number): number {
  let openAngles = 0;
  for (let index = specifier - 1; ; index = tokens.skipBack(index)) {
    const word = tokens.at(index);
    // The first few tokens of all are the call that ends translated.h.
    if (['', ';', '{', '(', 'else', 'do'].includes(word) || index === tokens.partner(1)) return index + 1;
    if (openAngles === 0 && (word === '}' || word === ':' || endsCondition(tokens, index))) return index + 1;
    if (word === '>') openAngles++;
    if (word === '<' && openAngles > 0) openAngles--;
  }
}

/** Whether this is the last parenthesis of `if (...)` or the like. */
export function endsCondition(tokens: Tokens, index: number): boolean {
  const owner = tokens.at(tokens.partner(index) - 1);
  return tokens.at(index) === ')' && ['if', 'while', 'for', 'switch', 'constexpr'].includes(owner);
}

const OTHER_SPECIFIERS = new Set([
  ...EXECUTION_SPACES,
  ...'__shared__ __extension__ struct class union enum typename register static extern inline constexpr typedef'.split(
    ' ',
  ),
]);

export interface Declarator {
  /** Where the name is, or the token before which it would be. */
  at: number;
  isNamed: boolean;
  isPack: boolean;
}

/** The first token after a declaration's specifiers, which include its type. */
export function skipSpecifiers(tokens: Tokens, { from, to }: Span): number {
  let [index, hasType] = [from, false];
  while (index < to) {
    const word = tokens.at(index);
    if (skipAttribute(tokens, index) > index) {
      index = skipAttribute(tokens, index);
    } else if (QUALIFIERS.has(word) || OTHER_SPECIFIERS.has(word) || word.startsWith('"')) {
      index++;
    } else if (BUILT_IN_TYPES.has(word) || word === '{') {
      [index, hasType] = [tokens.skip(index), true];
    } else if (!hasType && (isName(word) || word === '::' || TYPE_OPERATORS.has(word))) {
      [index, hasType] = [skipQualifiedName(tokens, index), true];
    } else {
      break;
    }
  }
  return index;
}

/** Finds the name in a declarator such as `*const name`, `(&)[4]` or `...`. */
export function readDeclarator(tokens: Tokens, { from, to }: Span): Declarator {
  let [index, isPack] = [from, false];
  while (index < to) {
    const [word, next] = [tokens.at(index), tokens.at(index + 1)];
    const afterName = isName(word) ? skipQualifiedName(tokens, index) : index;
    if (skipAttribute(tokens, index) > index) {
      index = skipAttribute(tokens, index);
    } else if (['*', '&', '&&', '...'].includes(word) || QUALIFIERS.has(word)) {
      isPack ||= word === '...';
      index++;
    } else if (tokens.match(afterName, '::', '*')) {
      index = afterName + 2;
    } else if (
      word === '(' &&
      (['*', '&', '&&'].includes(next) || tokens.slice(tokens.inside(index)).join('').includes('::*'))
    ) {
      index++;
    } else {
      return { at: index, isNamed: isName(word), isPack };
    }
  }
  return { at: to, isNamed: false, isPack };
}
