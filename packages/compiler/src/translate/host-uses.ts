// Lets the memory check see host code's direct uses of device variables, which AddressSanitizer would optimise away.
//
//   count = 1;   // becomes exposed(count) = 1;
//
// `exposed` returns its argument, so it does no harm if the name turns out to mean another variable. It must only be
// kept away from a name that is not an expression, and so a doubtful place is left as it is.
import { type Tokens, isName } from '@cuguard/cuda-source';
import { type MarkedFunction, functionAround, namespaceOpenedBy, namespacesAround } from './functions.ts';
import { endOfScope } from './names.ts';
import { HELPERS, type Source } from './source.ts';
import {
  BUILT_IN_TYPES,
  QUALIFIERS,
  TYPE_KEYWORDS,
  TYPE_OPERATORS,
  closingAngle,
  skipAttribute,
  startOfDeclaration,
  startOfQualifiedName,
} from './syntax.ts';
import type { DeviceVariable } from './variables.ts';

/** What may come before a value. `&` is left out, because an address is no access. */
const BEFORE_VALUE = /^(?:[-+*/%^|!~?:<>=,;([{})]|[-+*/%^|&!<>=]=|\+\+|--|&&|\|\||<<=|>>=|return|else)$/;
const AFTER_VALUE = /^(?:[-+*/%^|&?:<>=,;.[\])}]|[-+*/%^|&!<>=]=|\+\+|--|&&|\|\||<<=|>>=|->)$/;
const BEFORE_CALL = /^(?:[-+/=,;({}).]|[-+*/!=]=|->|return|else)$/;

/** Whether a brace opens the body of a class or an enumeration. Its head may have a colon and a base. */
function opensType(tokens: Tokens, brace: number): boolean {
  const afterColon = startOfDeclaration(tokens, brace);
  const from = tokens.at(afterColon - 1) === ':' ? startOfDeclaration(tokens, afterColon - 1) : afterColon;
  const head = tokens.slice({ from, to: brace });
  return !head.includes('=') && head.at(-1) !== ')' && head.some((each) => TYPE_KEYWORDS.includes(each));
}

function mayEndType(tokens: Tokens, index: number): boolean {
  const [word, opener] = [tokens.at(index), tokens.partner(index)];
  if (word === '>') return tokens.anglePartner(index) > 0;
  if (word === ')') return TYPE_OPERATORS.has(tokens.at(opener - 1)) || skipAttribute(tokens, opener - 1) > index;
  if (word === '}') return opensType(tokens, opener);
  return isName(word) || BUILT_IN_TYPES.has(word) || TYPE_KEYWORDS.includes(word);
}

function braceAround(tokens: Tokens, index: number): number {
  const opener = tokens.enclosing(index);
  return opener < 0 || tokens.at(opener) === '{' ? opener : braceAround(tokens, opener);
}

function holdsStatements(tokens: Tokens, brace: number): boolean {
  return brace >= 0 && !namespaceOpenedBy(tokens, brace) && tokens.slice(tokens.inside(brace)).includes(';');
}

/** Whether a token is among statements or members, or in an initialiser of one. */
function isInStatement(tokens: Tokens, index: number): boolean {
  const brace = braceAround(tokens, index);
  if (holdsStatements(tokens, brace)) return true;
  return brace >= 0 && !namespaceOpenedBy(tokens, brace) && !opensType(tokens, brace) && isInStatement(tokens, brace);
}

/** Whether a bracket holds only values: the arguments of a call in a function, or the items of an initialiser. */
function holdsValues(tokens: Tokens, opener: number): boolean {
  if (tokens.at(opener) === '{') return !holdsStatements(tokens, opener) && isInStatement(tokens, opener + 1);
  if (tokens.at(opener) !== '(' || ![';', ',', ')'].includes(tokens.at(tokens.skip(opener)))) return false;
  const callee = isName(tokens.at(opener - 1)) ? startOfQualifiedName(tokens, opener - 1) : opener;
  const brace = braceAround(tokens, opener);
  const isCall = callee < opener && BEFORE_CALL.test(tokens.at(callee - 1));
  return isCall && holdsStatements(tokens, brace) && !opensType(tokens, brace);
}

/** `a * name` alone may declare a pointer, but in `x = a * name` and `a * name + 1` it is a product. */
function isRightOperand(tokens: Tokens, name: number): boolean {
  const isInSum = /^(?:[-+*/]?=|[-+/]|return)$/.test(tokens.at(name - 3));
  const goesOn = /^(?:[-+*/%^|&?<]|[!<>=]=|&&|\|\|)$/.test(tokens.at(name + 1));
  return ['*', '&', '&&'].includes(tokens.at(name - 1)) && (isInSum || goesOn);
}

/** Whether this may declare something else of the same name, which then hides the variable. */
function mayBeDeclared(tokens: Tokens, name: number): boolean {
  const opener = tokens.enclosing(name);
  if (isRightOperand(tokens, name) || holdsValues(tokens, opener)) return false;
  let before = name - 1;
  while (['*', '&', '&&'].includes(tokens.at(before)) || QUALIFIERS.has(tokens.at(before))) before--;
  if (mayEndType(tokens, before)) return true;
  const owner = tokens.at(opener - 1);
  // A lambda's captures or a structured binding, a list such as `int a, name`, and `int (*name)[2]`.
  if (tokens.at(opener) === '[') return !isName(owner) && owner !== ')' && owner !== ']';
  if (tokens.at(before) === ',') return tokens.at(opener) === '{' || owner === 'for';
  return before < name - 1 && (tokens.match(name + 1, ')', '(') || tokens.match(name + 1, ')', '['));
}

/** `last` is the name, or the end of its template arguments. */
function isValue(tokens: Tokens, start: number, last: number): boolean {
  const followsAnd = tokens.at(start - 1) === '&' && (isName(tokens.at(start - 2)) || /^\d/.test(tokens.at(start - 2)));
  const [before, after] = [tokens.at(start - 1), tokens.at(last + 1)];
  const isLabel = after === ':' && /^(?:[;{}):]|else)$/.test(before);
  if (!(followsAnd || BEFORE_VALUE.test(before)) || !AFTER_VALUE.test(after) || isLabel) return false;
  const takesName = ['...', '__builtin_offsetof'].includes(tokens.at(tokens.enclosing(start) - 1));
  return !takesName && !TYPE_OPERATORS.has(tokens.at(start - 2)) && isInStatement(tokens, start);
}

/** Whether `a::name<T>` can mean a variable template, and not a namesake such as `std::array<T, 2>`. */
function hasScopeOf(tokens: Tokens, name: number, variable: DeviceVariable): boolean {
  const scope = tokens.at(name - 1) === '::' ? tokens.at(name - 2) : '';
  return !isName(scope) || !!namespacesAround(tokens, variable.keyword)?.includes(scope);
}

export function exposeHostUses(source: Source, functions: MarkedFunction[], variables: DeviceVariable[]): void {
  const { tokens } = source;
  /** For each name that has been declared, its variable, and the token from which on the name means that variable. */
  const declared = new Map<string, { variable: DeviceVariable; visibleFrom: number }>();
  for (const index of source.find(...new Set(variables.map(({ at }) => tokens.at(at))))) {
    const variable = variables.find(({ at }) => at === index);
    if (variable) declared.set(tokens.at(index), { variable, visibleFrom: index });
    const known = declared.get(tokens.at(index));
    if (!known || variable || source.isInSystemHeader(index)) continue;
    const start = startOfQualifiedName(tokens, index);
    const last = tokens.at(index + 1) === '<' ? Math.max(index, closingAngle(tokens, index + 1)) : index;
    const isInstance = known.variable.isTemplate && last > index && hasScopeOf(tokens, index, known.variable);
    if (!isInstance && start === index && mayBeDeclared(tokens, index)) {
      known.visibleFrom = Math.max(known.visibleFrom, endOfScope(tokens, index));
      continue;
    }
    const isVariable = known.variable.isTemplate ? isInstance : last === index;
    const isVisible = start < index || index >= known.visibleFrom;
    const isOnHost = functionAround(functions, index)?.runsOnHost !== false;
    if (isVariable && isVisible && isOnHost && isValue(tokens, start, last)) {
      source.prepend(start, ` ${HELPERS}::exposed(`);
      source.append(last, ')');
    }
  }
}
