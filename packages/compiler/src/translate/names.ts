// Tells where variables are declared, and how far their names reach.
import { type Span, type Tokens } from '@cuguard/cuda-source';
import { readDeclarator, skipSpecifiers, splitList, startOfDeclaration } from './syntax.ts';

export function declarationAround(tokens: Tokens, keyword: number): Span {
  let to = keyword;
  while (!['', ';', ')', '}'].includes(tokens.at(to))) to = tokens.skip(to);
  return { from: startOfDeclaration(tokens, keyword), to };
}

/** Where the names are that a declaration declares. */
export function namesIn(tokens: Tokens, declaration: Span): number[] {
  const declarators = { from: skipSpecifiers(tokens, declaration), to: declaration.to };
  return splitList(tokens, declarators).map((span) => readDeclarator(tokens, span).at);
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
