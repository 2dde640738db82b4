// As much of Python's grammar as it takes to add an argument to a call. Offsets are always those of the original text.

export interface Span {
  start: number;
  end: number;
}

const stringIn = (quote: string) =>
  String.raw`${quote}{3}(?:\\[^]|[^\\])*?${quote}{3}|${quote}(?:\\\r\n|\\[^]|[^\\\n${quote}])*${quote}`;
const LEXEME = new RegExp(`#.*|${stringIn('"')}|${stringIn("'")}`, 'g');

export function blankComments(text: string): string {
  return text.replace(LEXEME, (lexeme) => (lexeme.startsWith('#') ? ' '.repeat(lexeme.length) : lexeme));
}

/** With spaces for comments and joined lines, and with nothing but quotes in strings. Undefined if one is left open. */
export function codeOf(text: string): string | undefined {
  if (/["']/.test(text.replace(LEXEME, ''))) return undefined;
  return text
    .replace(LEXEME, (lexeme) => (lexeme.startsWith('#') ? ' ' : '"').repeat(lexeme.length))
    .replace(/\\\r?\n/g, (joint) => ' '.repeat(joint.length));
}

/** What the commas divide between the bracket at `open` and its partner, trimmed. Undefined if it has no partner. */
export function itemsIn(code: string, open: number): { items: Span[]; close: number } | undefined {
  const items: Span[] = [];
  let [depth, from] = [0, open + 1];
  for (let at = open; at < code.length; at++) {
    const character = code.charAt(at);
    if ('([{'.includes(character)) depth++;
    if (')]}'.includes(character)) depth--;
    if (depth > 1 || (depth === 1 && character !== ',')) continue;
    const item = code.slice(from, at);
    if (item.trim()) items.push({ start: at - item.trimStart().length, end: from + item.trimEnd().length });
    if (depth === 0) return { items, close: at };
    from = at + 1;
  }
  return undefined;
}

/** An expression without what is inside its brackets. */
export function outlineOf(code: string): string {
  let depth = 0;
  return code.replace(/[^]/g, (character) => {
    if (')]}'.includes(character)) depth--;
    const kept = depth === 0 ? character : '';
    if ('([{'.includes(character)) depth++;
    return kept;
  });
}

/** The docstring and the imports that a module starts with, up to the end of their last line. Empty if unsure. */
export function preambleOf(code: string): string {
  const statement = String.raw`(?:[rRuU]?"+|import\s[^\n;]*|from\s[^\n;(]*(?:\([^)]*\))?)[ \t\r]*\n`;
  const preamble = new RegExp(String.raw`^\uFEFF?(?:(?:[ \t\r]*\n)*${statement})*`).exec(code)?.[0] ?? '';
  return code.includes('__future__', preamble.length) ? '' : preamble; // nothing may come before that import
}
