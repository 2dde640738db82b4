// Text that the grammar would trip on is replaced by spaces, so that every offset and line number stays as it was.

const RAW_STRING = String.raw`R"(?<delimiter>[^\s()\\]{0,16})\([^]*?(?:\)\k<delimiter>"|$)`;
const QUOTED = String.raw`"(?:[^"\\\n]|\\[^]){0,65535}"|'(?:[^'\\\n]|\\.){1,12}'`;
const NUMBER = String.raw`\b\d[\w'.]*`; // its digit separators start no character literal
const COMMENT = String.raw`/\*[^]*?(?:\*/|$)|//.*(?:(?<=\\)\r?\n.*)*`;
const LEXEMES = new RegExp([RAW_STRING, QUOTED, NUMBER, COMMENT].join('|'), 'g');

export function blank(text: string): string {
  return text.replace(/[^\n]+/g, (line) => ' '.repeat(line.length));
}

export function blankComments(text: string): string {
  return text.replace(LEXEMES, (lexeme) => (lexeme.startsWith('/') ? blank(lexeme) : lexeme));
}

/** Blanks comments and literals, which leaves only what is certain to be code. */
export function blankAllButCode(text: string): string {
  return text.replace(LEXEMES, (lexeme) => (/^\d/.test(lexeme) ? lexeme : blank(lexeme)));
}

const WITH_ARGUMENTS = [
  '__attribute__',
  '__declspec',
  'alignas',
  '__align__',
  '__launch_bounds__',
  '__cluster_dims__',
  '__block_size__',
  '__maxnreg__',
];
const ALONE = ['__global__', '__device__', '__host__', '__forceinline__', '__noinline__', '__grid_constant__'];
const ATTRIBUTE = new RegExp(String.raw`\b(?:${WITH_ARGUMENTS.join('|')})\s*\(|\[\[|\b(?:${ALONE.join('|')})\b`, 'g');
const LONGEST_ATTRIBUTE = 2000;

/** The offset after the bracket that closes the one at `open`, or undefined if there is none nearby. */
function afterBrackets(code: string, open: number): number | undefined {
  let depth = 0;
  for (let at = open; at < Math.min(code.length, open + LONGEST_ATTRIBUTE); at++) {
    if ('(['.includes(code.charAt(at))) depth++;
    if (')]'.includes(code.charAt(at)) && --depth === 0) return at + 1;
  }
  return undefined;
}

/** Blanks attributes and CUDA's qualifiers. */
export function blankAttributes(text: string): string {
  const code = blankAllButCode(text);
  let result = '';
  for (const { 0: start, index } of code.matchAll(ATTRIBUTE)) {
    if (index < result.length) continue;
    const open = start.search(/[([]/);
    const end = open < 0 ? index + start.length : afterBrackets(code, index + open);
    if (end === undefined) break; // the text is no C++ from here on, and searching again would take quadratic time
    result += text.slice(result.length, index) + blank(text.slice(index, end));
  }
  return result + text.slice(result.length);
}
