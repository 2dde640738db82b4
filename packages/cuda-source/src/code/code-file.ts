// Reads the statements of a C, C++ or CUDA file, without its headers and without expanding a macro.
import { Branches } from '../branches.ts';
import { type Directive, type Span, type Words, lex } from '../lexer.ts';
import { lastUpTo } from '../sorted.ts';
import type { Tokens } from '../tokens.ts';
import type { Body } from './body.ts';
import { configurationsOf } from './configurations.ts';
import { macroOf, outlineOf } from './outline.ts';

export interface Include extends Span {
  path: string;
  quoted: boolean;
}

export interface Problem {
  offset: number;
  reason: string;
}

/** Equal for two readings of a body only if they have the same tokens. */
function identityOf({ tokens, head, to }: Body): string {
  let sum = 0;
  for (let index = head.from; index < to; index++) sum += tokens.offset(index);
  return `${tokens.offset(head.from)} ${to - head.from} ${sum}`;
}

/** The first bracket without a partner in a body or its head, or -1. */
function firstUnpaired({ tokens: { unpaired }, head, to }: Body): number {
  const first = unpaired[lastUpTo(unpaired, head.from - 1, (index) => index) + 1];
  return first !== undefined && first < to ? first : -1;
}

/** Throws an InputError for text that is beyond the limits. Spans here are offsets into the text. */
export class CodeFile {
  readonly text: string;
  readonly branches: Branches;
  readonly comments: Span[];
  /** All tokens outside directives, of dead branches too. */
  readonly code: Words;
  /** Those of dead branches are left out, as they are from all that follows. */
  readonly directives: Directive[];
  readonly includes: Include[];
  /** The functions and macros. A function with an #if in it is here once for each way to read it. */
  readonly bodies: Body[] = [];
  /** The file as each configuration has it, and in that the tokens of no function that could be read. */
  readonly readings: { tokens: Tokens; rest: Span[] }[] = [];
  /** What keeps a part of the file from being read. */
  readonly problems: Problem[] = [];
  readonly #declarations: Span[][] = [];
  #lineStarts: number[] | undefined;

  constructor(text: string) {
    const lexed = lex(text);
    this.text = text;
    this.code = lexed.code;
    this.comments = lexed.comments;
    this.branches = new Branches(lexed);
    this.directives = lexed.directives.filter(({ from }) => !this.branches.at(from).dead);
    this.includes = this.directives.flatMap(({ name, starts, from, to }) => {
      const [, mark, path] = (name === 'include' && /^([<"])([^>"]*)/.exec(text.slice(starts[0], to))) || [];
      return path ? [{ path: path.replaceAll('\\', '/'), quoted: mark === '"', from, to }] : [];
    });
    const { readings, unread } = configurationsOf(lexed.code, this.branches);
    this.#readBodies(readings);

    const note = (offset: number | undefined, reason: string) => {
      if (offset !== undefined) this.problems.push({ offset, reason });
    };
    note(lexed.unclosed?.at, `this ${lexed.unclosed?.what} never ends`);
    note(this.branches.unpaired, 'this directive lacks its #if or its #endif');
    note(unread, 'there are too many combinations of #if to reach this branch');
    // One reading that fails is no sign of a mistake: no build may combine those branches.
    const [first] = readings;
    if (first && readings.every(({ unpaired }) => unpaired.length > 0)) {
      const [bracket = 0] = first.unpaired;
      note(first.offset(bracket), `this "${first.at(bracket)}" has no partner`);
    }
  }

  #readBodies(readings: Tokens[]): void {
    const seen = new Set<string>();
    for (const tokens of readings) {
      const { bodies, declarations } = outlineOf(tokens);
      this.#declarations.push(declarations.map((span) => tokens.offsets(span)));
      const sound = bodies.filter((each) => firstUnpaired(each) < 0);
      for (const body of sound)
        if (readings.length === 1 || seen.size < seen.add(identityOf(body)).size) this.bodies.push(body);
      const rest = [...sound, undefined].map((next, index) => ({
        from: sound[index - 1]?.to ?? 0,
        to: next?.head.from ?? tokens.words.length,
      }));
      this.readings.push({ tokens, rest });
    }
    for (const directive of this.directives) if (directive.name === 'define') this.bodies.push(macroOf(directive));
  }

  /** Whether an offset is between declarations, and in no namespace or extern "C" block. */
  isAtFileScope(offset: number): boolean {
    return this.#declarations.every(
      (spans) => (spans[lastUpTo(spans, offset - 1, ({ from }) => from)]?.to ?? 0) <= offset,
    );
  }

  get #lines(): number[] {
    return (this.#lineStarts ??= [
      0,
      ...Array.from(this.text.matchAll(/\r\n?|\n/g), (end) => end.index + end[0].length),
    ]);
  }

  /** From 1. */
  lineAt(offset: number): number {
    return lastUpTo(this.#lines, offset, (start) => start) + 1;
  }

  /** A line with its line end, and without a BOM. */
  line(number: number): Span {
    const mark = number === 1 ? (/^(?:\uFEFF|\xef\xbb\xbf)/.exec(this.text)?.[0].length ?? 0) : 0;
    return { from: (this.#lines[number - 1] ?? this.text.length) + mark, to: this.#lines[number] ?? this.text.length };
  }
}
