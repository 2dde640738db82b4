// Translates the declarations of shared memory.
import { type Span, type Tokens, isName } from '@cuguard/cuda-source';
import { type MarkedFunction, functionAround, namespacesAround } from './functions.ts';
import { afterName, declarationAround, endOfScope, namesIn } from './names.ts';
import { HELPERS, type Source, only } from './source.ts';
import { BUILT_IN_TYPES, QUALIFIERS, skipAttribute, skipSpecifiers, startOfQualifiedName } from './syntax.ts';

function attributesIn(tokens: Tokens, span: Span): Span[] {
  return tokens
    .outermost(span)
    .map((from) => ({ from, to: skipAttribute(tokens, from) }))
    .filter(({ from, to }) => to > from);
}

/** Whether a name is being declared here, as in `float* name = ...`, and is no use of an array. */
function isDeclared(tokens: Tokens, name: number): boolean {
  let type = name - 1;
  while (['*', '&', '&&'].includes(tokens.at(type)) || QUALIFIERS.has(tokens.at(type))) type--;
  if (BUILT_IN_TYPES.has(tokens.at(type))) return true;
  const isAfterTemplate = tokens.at(type) === '>' && tokens.anglePartner(type) > 0;
  if (!isName(tokens.at(type)) && !isAfterTemplate) return false;
  // An array cannot be assigned to, and `a * name` needs a subscript to be a product.
  const next = tokens.at(name + 1);
  if (next === '=') return true;
  const isPointer = type === name - 2 && next !== '[';
  return isPointer || (type === name - 1 && !isAfterTemplate);
}

/**
 * Makes an array's name a type, and each use of it an expression for the launch's memory. A reference would be simpler,
 * but a lambda would have to capture it, and at namespace scope it would be bound before any launch.
 */
function redirectUses(
  source: Source,
  functions: MarkedFunction[],
  name: number,
  keyword: number,
  arrays: Map<number, number>,
): void {
  const { tokens } = source;
  const isLocal = !namespacesAround(tokens, keyword);
  const end = isLocal ? endOfScope(tokens, keyword) : tokens.words.length;
  let hiddenUntil = 0;
  for (let index = name + 1; index < end; index++) {
    if (tokens.at(index) !== tokens.at(name) || arrays.has(index) || source.current(index) !== tokens.at(name))
      continue;
    if (['.', '->'].includes(tokens.at(index - 1)) || tokens.at(index + 1) === '::') continue;
    const start = startOfQualifiedName(tokens, index);
    if (start === index && isDeclared(tokens, index)) {
      hiddenUntil = Math.max(hiddenUntil, endOfScope(tokens, index));
    } else if (start === index ? index >= hiddenUntil : !isLocal) {
      if (!isLocal && !functionAround(functions, index)?.runsOnDevice) continue;
      source.prepend(start, ` ${HELPERS}::dynamic_shared<`);
      source.append(index, '>()');
    }
  }
}

/** An anonymous union can have no attributes, so it gets a name, and its members get references. */
function nameUnion(source: Source, closingBrace: number): void {
  const { tokens } = source;
  const members = tokens
    .split(tokens.inside(tokens.partner(closingBrace)), ';')
    .flatMap((member) => namesIn(tokens, member))
    .map((index) => tokens.at(index))
    .filter(isName);
  const union = `__cuguard_union_${members[0] ?? ''}`;
  const references = members.map((name) => `; __attribute__((unused)) static auto& ${name} = ${union}.${name}`);
  source.append(closingBrace, ` ${union}${references.join('')}`);
}

export function translateShared(source: Source, functions: MarkedFunction[]): void {
  const { tokens } = source;
  const storage = source.spell(tokens.inside(1));
  /** Maps the token index of each dynamic array's name to that of its `__shared__`. */
  const arrays = new Map<number, number>();
  for (const keyword of source.find('__shared__')) {
    const declaration = declarationAround(tokens, keyword);
    const specifiers = { from: declaration.from, to: skipSpecifiers(tokens, declaration) };
    const names = namesIn(tokens, declaration);
    if (names.length === 0 && tokens.at(declaration.to - 1) === '}') nameUnion(source, declaration.to - 1);
    const words = tokens.outermost(declaration);
    // nvcc takes an extern array that has a size for an ordinary one.
    const isDynamic =
      words.some((index) => tokens.at(index) === 'extern') &&
      names.some((from) => tokens.match(afterName(tokens, { from, to: from + 1 }), '[', ']'));
    for (const index of words) {
      if (['__shared__', 'static', 'extern'].includes(tokens.at(index)) || tokens.match(index - 1, 'extern', '"C"'))
        source.erase(only(index));
    }

    // C++ allows standard attributes only before all the specifiers, and no alignment in a typedef.
    const attributes = attributesIn(tokens, isDynamic ? declaration : specifiers).filter(
      ({ from }) => isDynamic || !tokens.at(from).startsWith('__attribute'),
    );
    const leading = attributes.map((span) => `${source.spell(span)} `).join('');
    for (const span of attributes) source.erase(span);
    source.prepend(declaration.from, isDynamic ? '__attribute__((unused)) typedef ' : `${leading}${storage} `);
    if (isDynamic) for (const name of names) arrays.set(name, keyword);
  }
  for (const [name, keyword] of arrays) redirectUses(source, functions, name, keyword, arrays);
}
