// Settles the conditions whose outcome is known, so that dead code is not read and include guards do not count.
import { blank } from './blanking.ts';

const DIRECTIVE = /^[ \t]*#[ \t]*(if|ifdef|ifndef|elif|else|endif)\b(.*(?:(?<=\\)\n.*)*)/gm;
const GUARD_NAME = /(_H|_HPP|_CUH|_CU|INCLUDED)_*$/i;

function outcomeOf(directive: string, condition: string, after: string, macros: Record<string, boolean>) {
  if (/^[01]$/.test(condition)) return condition === '1';
  const spelled =
    directive === 'ifdef' ? `defined ${condition}` : directive === 'ifndef' ? `!defined ${condition}` : condition;
  const [, negated, name = ''] = /^(!)?\s*defined[\s(]+(\w+)[\s)]*$/.exec(spelled) ?? [];
  if (Object.hasOwn(macros, name)) return macros[name] === !negated;
  const [, defined, value] = /^\s*#\s*define\s+(\w+)[ \t]*(\S?)/.exec(after) ?? [];
  return negated && defined === name && (!value || GUARD_NAME.test(name)) ? true : undefined;
}

/** Blanks each settled directive, and the branches not taken. The text must be free of comments. */
export function settleConditions(text: string, macros: Record<string, boolean>): string {
  // `taking` is undefined for a condition that is left to the parser.
  const open: { taking: boolean | undefined; taken: boolean }[] = [];
  let skipping = 0;
  let result = '';
  for (const { 0: line, 1: directive = '', 2: condition = '', index } of text.matchAll(DIRECTIVE)) {
    const between = text.slice(result.length, index);
    const outcome = () => outcomeOf(directive, condition.trim(), text.slice(index + line.length, index + 1000), macros);
    result += skipping ? blank(between) : between;

    let replacement = line;
    const before = directive.startsWith('if') ? undefined : open.pop();
    if (before?.taking === false) skipping--;
    if (directive === 'endif' || (!before && !directive.startsWith('if'))) {
      if (before?.taking !== undefined) replacement = blank(line);
    } else if (before && before.taking === undefined) {
      open.push(before);
    } else {
      const taking = before?.taken ? false : directive === 'else' ? true : outcome();
      open.push({ taking, taken: before?.taken === true || taking === true });
      replacement = taking === undefined ? line.replace('elif', 'if  ') : blank(line);
      if (taking === false) skipping++;
    }
    result += skipping ? blank(line) : replacement;
  }
  const rest = text.slice(result.length);
  return result + (skipping ? blank(rest) : rest);
}
