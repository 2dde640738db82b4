import { blank, blankAllButCode } from './blanking.ts';

const TOKEN = /^[ \t]*#[ \t]*(\w*).*(?:(?<=\\)\n.*)*|\)\s{0,200}(?:(?:const|noexcept)\s{0,200})*\{|[{}]/gm;

/**
 * Empties the bodies of functions. They hold most of the text and nearly all that the grammar trips on. Inside one,
 * only the first branch of each #if is followed, since every branch may open the same brace.
 */
export function blankBodies(text: string): string {
  let result = '';
  let body: { start: number; depth: number; inFirstBranch: boolean[] } | undefined;
  for (const { 0: token, 1: directive, index } of blankAllButCode(text).matchAll(TOKEN)) {
    if (!body) {
      if (token.startsWith(')')) body = { start: index + token.length, depth: 1, inFirstBranch: [] };
    } else if (directive !== undefined) {
      if (directive.startsWith('if')) body.inFirstBranch.push(true);
      else if (!/^(el|endif)/.test(directive)) continue;
      else if (body.inFirstBranch.pop() === undefined)
        body = undefined; // the signature itself is conditional
      else if (directive !== 'endif') body.inFirstBranch.push(false);
    } else if (!body.inFirstBranch.includes(false)) {
      body.depth += token === '}' ? -1 : 1;
      if (body.depth > 0) continue;
      if (body.inFirstBranch.length === 0)
        result += text.slice(result.length, body.start) + blank(text.slice(body.start, index));
      body = undefined;
    }
  }
  return result + text.slice(result.length);
}
