// Cuts a file into code, directives and comments. It accepts any text, in linear time.

/** From the first of something up to, but without, `to`. */
export interface Span {
  from: number;
  to: number;
}

/** Tokens, and the offset of each. Angle brackets come singly, since only their context can tell ">>" from "> >". */
export interface Words {
  words: string[];
  starts: number[];
}

/** Its words are those after its name. */
export interface Directive extends Words, Span {
  name: string;
  /** How many tokens of code come before it. */
  after: number;
}

export interface Lexed {
  code: Words;
  directives: Directive[];
  comments: Span[];
  /** Strings and characters, in directives too. */
  literals: Span[];
  /** A comment or raw string that swallows the rest of the file. */
  unclosed?: { at: number; what: string };
}

const SPLICE = String.raw`\\[ \t]*(?:\r\n?|\n)`;
const quoted = (mark: string) => String.raw`${mark}[^${mark}\\\r\n]*(?:\\(?:\r\n|[^])[^${mark}\\\r\n]*)*${mark}?`; // an open one ends with its line
const LEXEME = new RegExp(
  [
    String.raw`(?:u8|[uUL])?R"[^\s()\\]{0,16}\(`,
    String.raw`(?:u8|[uUL])?(?:${quoted('"')}|${quoted("'")})`,
    String.raw`[A-Za-z_$\u00a1-\ufefe][\w$\u00a1-\ufefe]*`,
    String.raw`\.?\d[\w.]*(?:'\w[\w.]*)*`,
    String.raw`//[^\r\n]*(?:(?<=\\)(?:\r\n?|\n)[^\r\n]*)*|/\*`,
    SPLICE,
    String.raw`::|->|\+\+|--|&&|\|\||##|\.\.\.|<<=|>>=|[-+*/%&|^!=<>]=|[^]`,
  ].join('|'),
  'y',
);

const isBlank = (code: number) => code <= 0x20 || code === 0xa0 || code === 0xfeff;

const isQuote = (code: number) => code === 0x22 || code === 0x27;
const isLetter = (code: number) => ((code | 0x20) >= 0x61 && (code | 0x20) <= 0x7a) || code === 0x5f;
const STANDS_ALONE = new Set(Array.from('()[]{},;', (mark) => mark.charCodeAt(0)));

/** Most lexemes are plain words and brackets, for which the pattern is several times too slow. */
function lexemeEnd(text: string, from: number): number {
  let [end, code] = [from, text.charCodeAt(from)];
  if (STANDS_ALONE.has(code)) return from + 1;
  while (isLetter(code) || (end > from && code >= 0x30 && code <= 0x39)) code = text.charCodeAt(++end);
  if (end > from && code < 0x80 && code !== 0x24 && !isQuote(code)) return end;
  LEXEME.lastIndex = from;
  LEXEME.test(text);
  return LEXEME.lastIndex;
}

/** The text that ends a lexeme of which only the start was matched. */
function closerOf(lexeme: string): string | undefined {
  if (lexeme === '/*') return '*/';
  const delimiter = lexeme.length > 2 && lexeme.endsWith('(') ? /^\w*R"(.*)\($/.exec(lexeme)?.[1] : undefined;
  return delimiter === undefined ? undefined : `)${delimiter}"`;
}

export function lex(text: string): Lexed {
  const lexed: Lexed = { code: { words: [], starts: [] }, directives: [], comments: [], literals: [] };
  let directive: Directive | undefined;
  let startsLine = true;
  for (let at = text.startsWith('\xef\xbb\xbf') ? 3 : 0; at < text.length;) {
    const first = text.charCodeAt(at);
    if (isBlank(first)) {
      if (first === 0x0a || first === 0x0d) {
        if (directive) directive.to = at;
        directive = undefined;
        startsLine = true;
      }
      at++;
      continue;
    }
    const from = at;
    at = lexemeEnd(text, from);
    let word = text.slice(from, at);
    const closer = at > from + 1 ? closerOf(word) : undefined;
    if (closer) {
      const end = text.indexOf(closer, at);
      if (end < 0) lexed.unclosed = { at: from, what: closer === '*/' ? 'comment' : 'raw string' };
      at = end < 0 ? text.length : end + closer.length;
      word = text.slice(from, at);
    }

    if (first === 0x5c && word.length > 1) continue;
    if (first === 0x2f && (word[1] === '/' || word[1] === '*')) {
      lexed.comments.push({ from, to: at });
      continue;
    }
    if (closer || isQuote(first) || isQuote(text.charCodeAt(at - 1))) lexed.literals.push({ from, to: at });
    if (startsLine && word === '#') {
      directive = { name: '', words: [], starts: [], from, to: text.length, after: lexed.code.words.length };
      lexed.directives.push(directive);
    } else if (directive?.name === '') {
      directive.name = word;
    } else {
      (directive ?? lexed.code).words.push(word);
      (directive ?? lexed.code).starts.push(from);
    }
    startsLine = false;
  }
  return lexed;
}

/** The directives, and the indices of the tokens of code, in the order of the text. */
export function* inOrder({ code, directives }: Lexed): Generator<Directive | number> {
  let index = 0;
  for (const directive of directives) {
    while (index < directive.after) yield index++;
    yield directive;
  }
  while (index < code.words.length) yield index++;
}
