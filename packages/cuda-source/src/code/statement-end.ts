import { type Tokens, isName, isWord, looksLikeMacro } from '../tokens.ts';

const STARTS_STATEMENT = new Set('if else for while do switch case return break continue goto try'.split(' '));
const GOES_ON = /^(?:and|or|xor|not_eq|bitand|bitor|const|noexcept|mutable|override|__\w+)$/;
const IS_TYPE = /^(?:__\w+|typeof|_Alignas|_Atomic)$/;

/** Whether a word could not follow the call or macro before it within one statement. */
function breaksBefore(tokens: Tokens, start: number, index: number): boolean {
  const word = tokens.at(index);
  if (STARTS_STATEMENT.has(word)) return true;
  if (!isWord(word) || GOES_ON.test(word)) return false;
  if (tokens.at(index - 1) !== ')')
    return index === start + 1 && looksLikeMacro(tokens.at(start)) && /^[(<]$/.test(tokens.at(index + 1));
  const opener = tokens.partner(index - 1);
  const callee = tokens.at(opener - 1);
  return (isName(callee) && !IS_TYPE.test(callee)) || tokens.match(opener - 3, '>', '>', '>');
}

/** Where a statement without substatements ends: at its semicolon, or where a macro must have supplied one. */
export function statementEnd(tokens: Tokens, start: number, limit: number): number {
  let index = start;
  for (; index < limit && tokens.at(index) !== ';'; index = tokens.skip(index)) {
    if (index > start && breaksBefore(tokens, start, index)) break;
  }
  return Math.min(index, limit);
}
