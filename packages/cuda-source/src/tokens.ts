import { CPP_KEYWORDS, InputError } from '@cuguard/core';
import { DEEPEST_NESTING } from './limits.ts';
import type { Span, Words } from './lexer.ts';

const OPENER_OF: Record<string, string> = { ')': '(', ']': '[', '}': '{' };
const LONGEST_TEMPLATE_ARGUMENTS = 500;

export function isWord(token: string): boolean {
  const first = token.charCodeAt(0);
  const isLetter =
    ((first | 0x20) >= 0x61 && (first | 0x20) <= 0x7a) || first === 0x5f || first === 0x24 || first > 0xa0;
  const last = token.charCodeAt(token.length - 1);
  return isLetter && last !== 0x22 && last !== 0x27; // a literal may have a prefix
}

/** An identifier that is no keyword. */
export function isName(token: string): boolean {
  return isWord(token) && !CPP_KEYWORDS.has(token);
}

export function looksLikeMacro(token: string): boolean {
  return /^_*[A-Z][A-Z\d_]+$/.test(token);
}

/** Code without directives, with its brackets paired. Positions are indices of tokens. */
export class Tokens {
  readonly words: readonly string[];
  /** The brackets that have no partner, in order. */
  readonly unpaired: number[] = [];
  readonly #starts: readonly number[];
  readonly #partners: Int32Array;
  readonly #parents: Int32Array;

  constructor({ words, starts }: Words) {
    this.words = words;
    this.#starts = starts;
    this.#partners = new Int32Array(words.length).fill(-1);
    this.#parents = new Int32Array(words.length);
    const open: number[] = [];
    for (let [index, parent] = [0, -1]; index < words.length; index++) {
      const word = words[index];
      if (word === ')' || word === ']' || word === '}') {
        this.#close(index, open);
        parent = open.at(-1) ?? -1;
      }
      this.#parents[index] = parent;
      if (word !== '(' && word !== '[' && word !== '{') continue;
      if (open.push(index) > DEEPEST_NESTING)
        throw new InputError(`its brackets nest more than ${DEEPEST_NESTING} deep`);
      parent = index;
    }
    this.unpaired.push(...open);
    this.unpaired.sort((left, right) => left - right);
  }

  /** A brace also ends the other brackets that were left open in its block, so that the next function is unharmed. */
  #close(closer: number, open: number[]): void {
    const wanted = OPENER_OF[this.at(closer)];
    while (wanted === '{' && open.length > 0 && this.at(open.at(-1) ?? -1) !== '{')
      this.unpaired.push(...open.splice(-1));
    const opener = open.at(-1);
    if (opener === undefined || this.at(opener) !== wanted) {
      this.unpaired.push(closer);
      return;
    }
    open.pop();
    this.#partners[opener] = closer;
    this.#partners[closer] = opener;
  }

  /** Empty outside the code. */
  at(index: number): string {
    return index < 0 ? '' : (this.words[index] ?? '');
  }

  /** Whether these tokens stand at `index`. */
  match(index: number, ...expected: string[]): boolean {
    for (let offset = 0; offset < expected.length; offset++)
      if (this.at(index + offset) !== expected[offset]) return false;
    return true;
  }

  /** The other bracket of a pair, or -1. */
  partner(index: number): number {
    return this.#partners[index] ?? -1;
  }

  /** The innermost opening bracket around a token, or -1. */
  enclosing(index: number): number {
    return this.#parents[index] ?? -1;
  }

  /** The token after this one, or after the brackets that it opens. */
  skip(index: number): number {
    return Math.max(index, this.partner(index)) + 1;
  }

  /** The token before this one, or before the brackets that it closes. */
  skipBack(index: number): number {
    const partner = this.partner(index);
    return (partner >= 0 && partner < index ? partner : index) - 1;
  }

  inside(opener: number): Span {
    return { from: opener + 1, to: Math.max(opener + 1, this.partner(opener)) };
  }

  /** The positions in a span that are in no bracket of it. A pair is represented by its opener. */
  outermost({ from, to }: Span): number[] {
    const positions: number[] = [];
    for (let index = from; index < to; index = this.skip(index)) positions.push(index);
    return positions;
  }

  /** The parts between the outermost separators. An empty span has none. */
  split(span: Span, separator = ','): Span[] {
    const ends = [...this.outermost(span).filter((index) => this.at(index) === separator), span.to];
    return span.from >= span.to ? [] : ends.map((to, index) => ({ from: (ends[index - 1] ?? span.from - 1) + 1, to }));
  }

  slice({ from, to }: Span): string[] {
    return this.words.slice(from, to);
  }

  /** The same for any spacing and comments. */
  spell(span: Span): string {
    let [text, wasWord] = ['', false];
    for (const token of this.slice(span)) {
      const isWordOrNumber = isWord(token) || (token >= '0' && token < ':');
      text += wasWord && isWordOrNumber ? ` ${token}` : token;
      wasWord = isWordOrNumber;
    }
    return text;
  }

  offset(index: number): number {
    return this.#starts[index] ?? 0;
  }

  /** Where the span is in the file's text. */
  offsets({ from, to }: Span): Span {
    return { from: this.offset(from), to: this.offset(to - 1) + this.at(to - 1).length };
  }

  /** The angle bracket that pairs with this one, or -1 if it is rather an operator. */
  anglePartner(start: number): number {
    const forward = this.at(start) === '<';
    let depth = 0;
    for (let index = start; Math.abs(index - start) < LONGEST_TEMPLATE_ARGUMENTS;) {
      const word = this.at(index);
      if (word === '' || word === ';' || this.enclosing(index) !== this.enclosing(start)) break;
      if (word === '<' || word === '>') depth += word === this.at(start) ? 1 : -1;
      if (depth === 0) return index;
      index = forward ? this.skip(index) : this.skipBack(index);
    }
    return -1;
  }

  /** The token before a parenthesis and any template arguments: for a call, the function's name. */
  calleeOf(opener: number): number {
    const angle = this.at(opener - 1) === '>' ? this.anglePartner(opener - 1) : -1;
    return (angle < 0 ? opener : angle) - 1;
  }

  /** The parenthesis after a name and any template arguments, or -1 if the name is not called. */
  argumentsOf(name: number): number {
    const opener = this.at(name + 1) === '<' ? this.anglePartner(name + 1) + 1 : name + 1;
    return opener > name && this.at(opener) === '(' && this.partner(opener) > 0 ? opener : -1;
  }
}
