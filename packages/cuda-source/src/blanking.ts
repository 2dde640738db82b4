// Text that the grammar would trip on is replaced by spaces, so that every offset and line number stays as it was.
import { type Span, lex } from './lexer.ts';

export function blank(text: string): string {
  return text.replace(/[^\n]+/g, (line) => ' '.repeat(line.length));
}

/** Gives each span the text that `replace` makes of it. The spans are in order, and do not overlap. */
export function replaceSpans<Each extends Span>(
  text: string,
  spans: Each[],
  replace: (part: string, span: Each) => string,
): string {
  let [result, done] = ['', 0];
  for (const span of spans) {
    result += text.slice(done, span.from) + replace(text.slice(span.from, span.to), span);
    done = span.to;
  }
  return result + text.slice(done);
}

export const blankSpans = (text: string, spans: Span[]): string => replaceSpans(text, spans, blank);

export const blankComments = (text: string): string => blankSpans(text, lex(text).comments);

/** Blanks comments and literals, which leaves only what is certain to be code. */
export function blankAllButCode(text: string): string {
  const { comments, literals } = lex(text);
  return blankSpans(blankSpans(text, comments), literals);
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
