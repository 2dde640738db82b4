// The namespaces and classes that a function belongs to.
import { type Body, type Tokens, isName, looksLikeMacro } from '@cuguard/cuda-source';
import { oncePer, remember } from '../maps.ts';

const LONGEST_HEAD = 100;

export interface Scope {
  name: string;
  /** A qualifier, as in "void a::f() {}", may be either of the others. */
  kind: 'namespace' | 'class' | 'qualifier';
}

/** None for an unnamed namespace, or a brace of another kind. */
function openedBy(tokens: Tokens, brace: number): Scope[] {
  const words: string[] = [];
  for (let index = brace - 1; index >= 0 && words.length < LONGEST_HEAD; index = tokens.skipBack(index)) {
    if (/^[;{}]$/.test(tokens.at(index))) break;
    if (tokens.at(index) === '>' && tokens.anglePartner(index) >= 0) index = tokens.anglePartner(index);
    else words.unshift(tokens.at(index));
  }
  const keyword = words.findLastIndex((word) => /^(?:namespace|class|struct|union)$/.test(word));
  if (keyword < 0 || words.at(-1) === ')') return [];
  const bases = words.indexOf(':', keyword);
  const rest = words.slice(keyword + 1, bases < 0 ? undefined : bases);
  if (words[keyword] === 'namespace') {
    const names = rest.filter(
      (word, index) => isName(word) && (index === 0 || !looksLikeMacro(word) || rest[index - 1] === '::'),
    );
    return names.map((name) => ({ name, kind: 'namespace' }));
  }
  return [{ name: rest.findLast((word) => isName(word) && word !== 'final') ?? '', kind: 'class' }];
}

const bracesOf = oncePer(
  (tokens: Tokens) => tokens,
  () => new Map<number, Scope[]>(),
);

/** From the outside in. A lambda has those of its function. */
export function scopesOf(body: Body): Scope[] {
  const { tokens, head, nameAt } = body.lineage.find(({ kind }) => kind === 'function') ?? body;
  const scopes: Scope[] = [];
  const operator = tokens.slice(head).indexOf('operator');
  let start = operator < 0 ? nameAt : head.from + operator;
  if (tokens.at(start - 1) === '~') start--;
  while (tokens.at(start - 1) === '::' && isName(tokens.at(tokens.calleeOf(start - 1)))) {
    start = tokens.calleeOf(start - 1);
    scopes.unshift({ name: tokens.at(start), kind: 'qualifier' });
  }
  for (let opener = tokens.enclosing(head.from); opener >= 0; opener = tokens.enclosing(opener))
    if (tokens.at(opener) === '{')
      scopes.unshift(...remember(bracesOf(tokens), opener, () => openedBy(tokens, opener)));
  return scopes;
}
