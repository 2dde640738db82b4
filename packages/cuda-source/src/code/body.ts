import type { Span } from '../lexer.ts';
import type { Tokens } from '../tokens.ts';
import { Flow } from './flow.ts';

export interface BodyHead {
  /** A block is statements inside parentheses, as in a macro's argument. */
  kind: 'function' | 'macro' | 'lambda' | 'block';
  /** Without qualification, and with "~" for a destructor. Empty if it has none. */
  name: string;
  nameAt: number;
  /** What comes before the statements: qualifiers, name and parameters. */
  head: Span;
  /** Absent for a macro that takes no parentheses. */
  parameters?: Span[] | undefined;
}

/** The statements of a function, a macro or a lambda, as one configuration has them. */
export class Body implements Span, BodyHead {
  declare readonly kind: BodyHead['kind'];
  declare readonly name: string;
  declare readonly nameAt: number;
  declare readonly head: Span;
  declare readonly parameters?: Span[] | undefined;
  readonly tokens: Tokens;
  readonly from: number;
  readonly to: number;
  readonly parent: Body | undefined;
  /** In order. */
  readonly children: Body[] = [];
  #flow: Flow | undefined;

  constructor(tokens: Tokens, head: BodyHead, { from, to }: Span, parent?: Body) {
    Object.assign(this, head);
    this.tokens = tokens;
    this.from = from;
    this.to = to;
    this.parent = parent;
    parent?.children.push(this);
  }

  get flow(): Flow {
    return (this.#flow ??= new Flow(this.tokens, this));
  }

  /** This body, and those around it from the inside out. */
  get lineage(): Body[] {
    return [this, ...(this.parent?.lineage ?? [])];
  }

  /** The function or macro that it is or is in. */
  get outermost(): Body {
    return this.parent?.outermost ?? this;
  }

  /** This body, and all in it. */
  get family(): Body[] {
    return [this, ...this.children.flatMap((child) => child.family)];
  }

  /** Visits the tokens that are in no child. */
  forEachToken(visit: (word: string, index: number) => void): void {
    let index = this.from;
    for (const { from, to } of [...this.children, { from: this.to, to: this.to }]) {
      for (; index < from; index++) visit(this.tokens.at(index), index);
      index = to;
    }
  }
}
