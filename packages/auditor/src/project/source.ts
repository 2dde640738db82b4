import { basename } from 'node:path';
import { type TextFile, readTextFile } from '@cuguard/core';
import { type Body, CodeFile, type Condition, type Span } from '@cuguard/cuda-source';
import { type Problem, detach } from '../finding.ts';
import { LARGEST_MEBIBYTES } from '../limits.ts';
import { Suppressions } from '../suppressions.ts';

const LONGEST_EXCERPT = 200;
/** The words in the names of switches that a build must turn on, such as ACME_DEBUG_SYNC and CUDA_ERROR_CHECK. */
const DEBUG_WORDS = /DEBUG|ERRORS?_?CHECK|CHECK_(?:CUDA_)?ERROR|ENABLE_\w*CHECK/;
/** Not ACME_NO_DEBUG or DISABLE_ERROR_CHECKS. */
const DEBUG_SWITCH = new RegExp(
  `^(?!(?:\\w*_)?(?:NO|DISABLE|SKIP)_)(?:\\w*_)?(?:${DEBUG_WORDS.source})(?:S|ING)?(?:_\\w*)?$`,
);

/** What a release build of CUDA code may be taken to define: the compiler's macros, and those that say CUDA is there. */
const GIVEN_MACRO = /^__|^NDEBUG$|CUDA|GPU|NV|HIP|ROCM|MUSA|NCCL|CU(?:BLAS|DNN|FFT|RAND|SOLVER|SPARSE)/;
const NAMES_A_CHECK = /CHE?C?K|ERR|SYNC|SAFE|VERIF|ASSERT/;

/** A file that has been read. Throws an InputError if it cannot be. */
export class Source {
  readonly path: string;
  readonly stored: TextFile;
  readonly code: CodeFile;
  /** Those inside others too. */
  readonly bodies: Body[];
  #suppressions: Suppressions | undefined;
  readonly #hasDebugBranch: boolean;
  readonly #named = new Map<number, Body[]>();
  /** Whether it turns its own assertions on, or its own switches. */
  readonly #forces: { assertions: boolean; macros: Set<string> };

  static read(path: string): TextFile {
    return readTextFile(path, LARGEST_MEBIBYTES);
  }

  constructor(path: string, stored = Source.read(path)) {
    this.path = path;
    this.stored = stored;
    this.code = new CodeFile(this.stored.text);
    this.bodies = this.code.bodies.flatMap((body) => body.family);
    for (const body of this.bodies) {
      const offset = body.tokens.offset(body.nameAt);
      if (!this.#named.get(offset)?.push(body)) this.#named.set(offset, [body]);
    }
    const { directives } = this.code;
    const switches = directives.filter(({ name, words: [, value = '1'] }) => name === 'define' && value !== '0');
    this.#hasDebugBranch = DEBUG_WORDS.test(stored.text);
    this.#forces = {
      assertions: directives.some(({ name, words }) => name === 'undef' && words[0] === 'NDEBUG'),
      macros: new Set(switches.map(({ words }) => words[0] ?? '')),
    };
  }

  get suppressions(): Suppressions {
    return (this.#suppressions ??= new Suppressions(this.code));
  }

  get keepsAssertions(): boolean {
    return this.#forces.assertions;
  }

  /** Each reading of the function or macro whose name is at this offset. */
  bodiesNamedAt(offset: number): Body[] {
    return this.#named.get(offset) ?? [];
  }

  #needsDebug({ expression, holds }: Condition): boolean {
    if (holds && /^[^|]*&&[^|]*$/.test(expression))
      return expression.split('&&').some((term) => {
        const isNegated = term.startsWith('!');
        return this.#needsDebug({ expression: term.slice(Number(isNegated)), holds: !isNegated });
      });
    if (/^(?:defined\()?NDEBUG\)?$/.test(expression)) return !holds && !this.#forces.assertions;
    const macros = expression.split('||').map((term) => term.replace(/^defined\((\w+)\)$/, '$1'));
    return holds && macros.every((macro) => DEBUG_SWITCH.test(macro) && !this.#forces.macros.has(macro));
  }

  /** Whether a release build leaves out the text at this offset. */
  isDebugOnly(offset: number): boolean {
    return (
      this.#hasDebugBranch && this.code.branches.conditionsAt(offset).some((condition) => this.#needsDebug(condition))
    );
  }

  /** The macros that a build has to turn on to get the text at this offset. */
  switchesAt(offset: number): string[] {
    const isSwitch = (macro: string) =>
      !this.#forces.macros.has(macro) && (NAMES_A_CHECK.test(macro) || !GIVEN_MACRO.test(macro));
    return this.code.branches
      .conditionsAt(offset)
      .filter(({ expression, holds }) => holds && !expression.includes('||'))
      .flatMap(({ expression }) => expression.split('&&'))
      .flatMap((term) => /^(?:defined\()?(\w+)\)?$/.exec(term)?.[1] ?? [])
      .filter(isSwitch);
  }

  lineOf({ tokens }: Body, index: number): number {
    return this.code.lineAt(tokens.offset(index));
  }

  /** For a message, as in "main.cu:12". */
  placeOf({ tokens }: Body, index: number): string {
    return this.placeAt(tokens.offset(index));
  }

  placeAt(offset: number): string {
    return `${basename(this.path)}:${this.code.lineAt(offset)}`;
  }

  /** A comment suppresses it from any line of its statement, and for one about a definition, from any line of that. */
  problem(body: Body, span: Span, message: string): Problem {
    const { from, to } = body.tokens.offsets(span);
    const line = this.code.lineAt(from);
    const whole = this.code.line(line);
    const start = from - whole.from > LONGEST_EXCERPT ? from : whole.from;
    const text = this.code.text.slice(start, Math.min(whole.to, from + LONGEST_EXCERPT)).trimEnd();
    const statement = body.flow.stepAt(span.from) ?? { from: body.head.from, to: body.to };
    const lines = [
      this.lineOf(body, statement.from),
      this.lineOf(body, Math.max(statement.to - 1, span.from)),
    ] as const;
    return {
      file: this.path,
      line,
      column: from - whole.from + 1,
      message: detach(message),
      excerpt: { text: detach(text), from: from - start, to: Math.min(to - start, text.length) },
      code: detach(body.tokens.spell(span).slice(0, LONGEST_EXCERPT)),
      within: detach(body.outermost.name),
      suppressions: this.suppressions.covering(...lines),
    };
  }
}
