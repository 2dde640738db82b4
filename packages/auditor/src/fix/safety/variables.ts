// What the tokens of a function say of its variables.
import { type Body, type Span, type Tokens, isName, isWord } from '@cuguard/cuda-source';
import { occurrencesIn } from '../../analysis/variables.ts';
import { parameterNames } from '../../project/declarations.ts';

export interface Declaration {
  isParameter?: boolean;
  isReference?: boolean;
  isStatic?: boolean;
  isArray?: boolean;
  /** Whether it gives the variable no value. */
  isBlank?: boolean;
}

/** The whole of "a.b[i]->c" around one of its names. `last` is the position of "c". */
export function pathAt(tokens: Tokens, index: number): Span & { last: number } {
  const isAccess = (at: number) => tokens.at(at) === '.' || tokens.at(at) === '->';
  let [from, last, to] = [index, index, index + 1];
  while (isAccess(from - 1)) {
    from -= 2;
    while (/^[)\]]$/.test(tokens.at(from))) from = tokens.skipBack(from);
  }
  for (;;) {
    while (tokens.at(to) === '[') to = tokens.skip(to);
    if (!isAccess(to) || tokens.at(to + 2) === '(') return { from, to, last };
    [last, to] = [to + 1, to + 2];
  }
}

/** The first name that a statement declares, as "a" in "const ns::T<int>* a = 0, b;". */
function firstDeclared(tokens: Tokens, { from, to }: Span): number | undefined {
  if (/^(?:return|delete|throw|goto)$/.test(tokens.at(from)) || !isWord(tokens.at(from))) return undefined;
  let end = from;
  while (end < to && (isWord(tokens.at(end)) || /^(?:::|[*&<])$/.test(tokens.at(end)))) {
    if (tokens.at(end) === '<' && tokens.anglePartner(end) < 0) return undefined;
    end = (tokens.at(end) === '<' ? tokens.anglePartner(end) : end) + 1;
  }
  return end - 1 > from && isName(tokens.at(end - 1)) && tokens.at(end - 2) !== '::' ? end - 1 : undefined;
}

/** Undefined unless this token is the name that a statement declares. */
export function declarationAt({ tokens, flow }: Body, index: number): Declaration | undefined {
  const step = flow.stepAt(index);
  const first = step?.kind === 'plain' && tokens.enclosing(index) < step.from ? firstDeclared(tokens, step) : undefined;
  if (!step || first === undefined || index < first || !isName(tokens.at(index))) return undefined;
  let before = index - 1;
  while (/^[*&]$/.test(tokens.at(before))) before--;
  if (index > first && tokens.at(before) !== ',') return undefined;
  const isStatic = /^(?:static|thread_local)$/.test(tokens.at(step.from));
  return {
    isReference: tokens.at(index - 1) === '&',
    isStatic,
    isArray: tokens.at(index + 1) === '[',
    isBlank: !isStatic && /^[,;]$/.test(tokens.at(pathAt(tokens, index).to)),
  };
}

/** That of the name at `index`, if this body has it. A lambda does not have those of its function. */
export function declarationOf(body: Body, index: number): Declaration | undefined {
  const { tokens } = body;
  const name = tokens.at(index);
  const isInScope = (at: number) =>
    at <= index && (tokens.enclosing(at) < 0 || tokens.partner(tokens.enclosing(at)) > index);
  const declared = occurrencesIn(body)
    .get(name)
    ?.findLast((at) => isInScope(at) && declarationAt(body, at));
  if (declared !== undefined) return declarationAt(body, declared);
  const parameter = body.parameters?.[parameterNames(body).indexOf(name)];
  return parameter && { isParameter: true, isReference: tokens.slice(parameter).includes('&') };
}

/** As "p" is in "for (auto p : all)". */
export function isLoopVariable({ tokens, flow }: Body, index: number): boolean {
  const step = flow.stepAt(index);
  return (
    step?.kind === 'test' &&
    isName(tokens.at(index)) &&
    tokens.at(index + 1) === ':' &&
    !tokens.slice(step).includes('?')
  );
}

/** The number of subscripts after a name, and the token after those. */
export function selectorsAfter(tokens: Tokens, index: number): { subscripts: number; next: string } {
  let [at, subscripts] = [index + 1, 0];
  for (; tokens.at(at) === '['; at = tokens.skip(at)) subscripts++;
  return { subscripts, next: tokens.at(at) };
}
