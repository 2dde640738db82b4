// Tells where variables are declared, and how far their names reach.
import { type Span, type Tokens, isName } from '@cuguard/cuda-source';
import {
  type Declarator,
  QUALIFIERS,
  readDeclarator,
  skipQualifiedName,
  skipSpecifiers,
  splitList,
  startOfDeclaration,
  startOfQualifiedName,
} from './syntax.ts';

export function declarationAround(tokens: Tokens, keyword: number): Span {
  let to = keyword;
  while (!['', ';', ')', '}'].includes(tokens.at(to))) to = tokens.skip(to);
  return { from: startOfDeclaration(tokens, keyword), to };
}

/** Whether this parenthesis follows a name such as `a<int>::a`. */
function followsConstructor(tokens: Tokens, opener: number): boolean {
  const last = opener - 1;
  if (!isName(tokens.at(last))) return false;
  const scopes = tokens.outermost({ from: startOfQualifiedName(tokens, last), to: last });
  return scopes.some((index) => tokens.at(index) === tokens.at(last));
}

/** Like `readDeclarator`, but also finds a name in parentheses, as in `int (name)`. */
export function readNestedDeclarator(tokens: Tokens, declarator: Span): Declarator {
  const outer = readDeclarator(tokens, declarator);
  const { at } = outer;
  if (tokens.at(at) !== '(' || QUALIFIERS.has(tokens.at(at + 1))) return outer;
  // A constructor and a deduction guide have no return type, so their parameters come where a name would.
  if (followsConstructor(tokens, at) || tokens.at(tokens.skip(at)) === '->') return outer;
  const inner = readNestedDeclarator(tokens, tokens.inside(at));
  const isWhole = inner.isNamed && [')', '['].includes(tokens.at(skipQualifiedName(tokens, inner.at)));
  return isWhole ? inner : outer;
}

/** The token after a declared name, and after any parentheses that hold only that name. */
export function afterName(tokens: Tokens, { from, to }: Span): number {
  return tokens.at(from - 1) === '(' && tokens.at(to) === ')' ? afterName(tokens, { from: from - 1, to: to + 1 }) : to;
}

/** Where the names are that a declaration declares. */
export function namesIn(tokens: Tokens, declaration: Span): number[] {
  const declarators = { from: skipSpecifiers(tokens, declaration), to: declaration.to };
  return splitList(tokens, declarators).map((span) => readNestedDeclarator(tokens, span).at);
}

/** The end of the scope of a name that is declared here. That of a parameter or a loop's variable includes the body. */
export function endOfScope(tokens: Tokens, name: number): number {
  const opener = tokens.enclosing(name);
  if (opener < 0) return tokens.words.length;
  let end = tokens.skip(opener);
  if (tokens.at(opener) === '{') return end;
  while (!['', ';', '{', ')', '}'].includes(tokens.at(end))) end = tokens.skip(end);
  return tokens.skip(end);
}
