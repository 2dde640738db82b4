// Finds the bodies in a file's tokens.
import type { Directive, Span } from '../lexer.ts';
import { Tokens, isName } from '../tokens.ts';
import { Body, type BodyHead } from './body.ts';
import { classifyBrace, holdsStatements, lambdaHead, opensLocalClass } from './heads.ts';

const LONGEST_HEAD = 2000;

export interface Outline {
  /** Those that are in no other. */
  bodies: Body[];
  /** The outermost declarations, of which a namespace is one. */
  declarations: Span[];
}

function readBody(tokens: Tokens, head: BodyHead, span: Span, parent: Body | undefined): Body {
  const body = new Body(tokens, head, span, parent);
  findNested(tokens, span, body);
  return body;
}

/** A macro may be given statements, with or without braces. */
function isBlockInParentheses(tokens: Tokens, opener: number, from: number): boolean {
  const [word, around] = [tokens.at(opener), tokens.enclosing(opener)];
  const isCandidate = word === '(' ? isName(tokens.at(opener - 1)) : around >= from && tokens.at(around) === '(';
  return isCandidate && holdsStatements(tokens, opener);
}

/** Finds the bodies that are inside statements or expressions. */
function findNested(tokens: Tokens, { from, to }: Span, parent: Body | undefined): Body[] {
  const found: Body[] = [];
  for (let index = from; index < to; index++) {
    const word = tokens.at(index);
    if ((word !== '{' && word !== '(') || tokens.partner(index) < 0) continue;
    let head = word === '{' ? lambdaHead(tokens, index) : undefined;
    if (!head && isBlockInParentheses(tokens, index, from))
      head = { kind: 'block', name: '', nameAt: index, head: { from: index, to: index } };

    if (head) found.push(readBody(tokens, head, tokens.inside(index), parent));
    else if (word === '{' && opensLocalClass(tokens, index)) readScope(tokens, tokens.inside(index), parent, found);
    else continue;
    index = tokens.partner(index);
  }
  return found;
}

/** Adds the bodies among some declarations to `bodies`, and gives the declarations. */
function readScope(tokens: Tokens, { from, to }: Span, parent: Body | undefined, bodies: Body[]): Span[] {
  const declarations: Span[] = [];
  let start = from;
  const end = (next: number) => {
    declarations.push({ from: start, to: next });
    start = next;
  };
  const addNested = (span: Span) => {
    for (const body of findNested(tokens, span, parent)) bodies.push(body);
  };
  for (let index = from; index < to; index = tokens.skip(index)) {
    const word = tokens.at(index);
    if (word === ';' || (word === ':' && /^(?:public|private|protected)$/.test(tokens.at(index - 1)))) end(index + 1);
    if (word === '(') addNested({ from: index, to: tokens.skip(index) });
    if (word !== '{') continue;

    const isClosed = tokens.partner(index) > 0;
    const head = { from: Math.max(start, index - LONGEST_HEAD), to: index };
    const kind = head.from > start && isName(tokens.at(index - 1)) ? 'value' : classifyBrace(tokens, head);
    if (kind === 'value') {
      addNested({ from: index, to: tokens.skip(index) });
    } else if (typeof kind === 'string') {
      readScope(tokens, tokens.inside(index), parent, bodies);
      if (kind === 'namespace') end(tokens.skip(index));
    } else if (isClosed) {
      bodies.push(readBody(tokens, kind, tokens.inside(index), parent));
      end(tokens.skip(index));
    } else break;
  }
  if (start < to) end(to);
  return declarations;
}

export function outlineOf(tokens: Tokens): Outline {
  const bodies: Body[] = [];
  return { bodies, declarations: readScope(tokens, { from: 0, to: tokens.words.length }, undefined, bodies) };
}

export function macroOf(definition: Directive): Body {
  const tokens = new Tokens(definition);
  const name = tokens.at(0);
  const takesArguments = tokens.at(1) === '(' && tokens.offset(1) === tokens.offset(0) + name.length;
  const head = { from: 0, to: takesArguments ? tokens.skip(1) : 1 };
  const parameters = takesArguments ? tokens.split(tokens.inside(1)) : undefined;
  const span = { from: head.to, to: Math.max(head.to, tokens.words.length) };
  return readBody(tokens, { kind: 'macro', name, nameAt: 0, head, parameters }, span, undefined);
}
