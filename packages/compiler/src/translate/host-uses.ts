// Lets the memory check see host code's direct uses of device variables, which AddressSanitizer would optimise away.
//
//   count = 1;   // becomes exposed(count) = 1;
//
// `exposed` returns its argument, so it does no harm if the name turns out to mean another variable. It must only be
// kept away from a name that is not an expression, and so a doubtful place is left as it is.
import { type Tokens, isName } from '@cuguard/cuda-source';
import { type MarkedFunction, functionAround, namespaceOpenedBy } from './functions.ts';
import { endOfScope } from './names.ts';
import { HELPERS, type Source } from './source.ts';
import {
  BUILT_IN_TYPES,
  QUALIFIERS,
  TYPE_OPERATORS,
  closingAngle,
  skipAttribute,
  startOfDeclaration,
  startOfQualifiedName,
} from './syntax.ts';

/** What may come before a value. `&` may not, because an address is no access. */
const BEFORE_VALUE = /^(?:[-+*/%^|!~?:<>=,;([{})]|[-+*/%^|&!<>=]=|\+\+|--|&&|\|\||<<=|>>=|return|else)$/;
const AFTER_VALUE = /^(?:[-+*/%^|&?<>=,;.[\])}]|[-+*/%^|&!<>=]=|\+\+|--|&&|\|\||<<=|>>=|->)$/;
const TYPE_KEYWORDS = ['class', 'struct', 'union', 'enum', 'typename', 'using'];

function mayEndType(tokens: Tokens, index: number): boolean {
  const [word, opener] = [tokens.at(index), tokens.partner(index)];
  if (word === '>') return tokens.anglePartner(index) > 0;
  if (word === ')') return TYPE_OPERATORS.has(tokens.at(opener - 1)) || skipAttribute(tokens, opener - 1) > index;
  if (word !== '}') return isName(word) || BUILT_IN_TYPES.has(word) || TYPE_KEYWORDS.includes(word);
  const head = tokens.slice({ from: startOfDeclaration(tokens, opener), to: opener });
  return head.some((each) => TYPE_KEYWORDS.includes(each));
}

/** Whether this may declare something else of the same name, which then hides the variable. */
function mayBeDeclared(tokens: Tokens, name: number): boolean {
  // `a * name` alone may declare a pointer, but `x = a * name` is a product.
  if (tokens.at(name - 1) === '*' && /^(?:[-+*/]?=|[-+/]|return)$/.test(tokens.at(name - 3))) return false;
  let before = name - 1;
  while (['*', '&', '&&'].includes(tokens.at(before)) || QUALIFIERS.has(tokens.at(before))) before--;
  if (mayEndType(tokens, before)) return true;
  const opener = tokens.enclosing(name);
  const owner = tokens.at(opener - 1);
  // A lambda's captures or a structured binding, a list such as `int a, name`, and `int (*name)[2]`.
  if (tokens.at(opener) === '[') return !isName(owner) && owner !== ')' && owner !== ']';
  if (tokens.at(before) === ',') return tokens.at(opener) === '{' || owner === 'for';
  return before < name - 1 && (tokens.match(name + 1, ')', '(') || tokens.match(name + 1, ')', '['));
}

/** Whether the nearest braces hold statements or members, and not a namespace, enumerators or an initialiser. */
function isInStatement(tokens: Tokens, index: number): boolean {
  let brace = tokens.enclosing(index);
  while (brace >= 0 && tokens.at(brace) !== '{') brace = tokens.enclosing(brace);
  return brace >= 0 && !namespaceOpenedBy(tokens, brace) && tokens.slice(tokens.inside(brace)).includes(';');
}

function isValue(tokens: Tokens, start: number, name: number): boolean {
  if (!BEFORE_VALUE.test(tokens.at(start - 1)) || !AFTER_VALUE.test(tokens.at(name + 1))) return false;
  const isTemplate = tokens.at(name + 1) === '<' && closingAngle(tokens, name + 1) > 0;
  return !isTemplate && !TYPE_OPERATORS.has(tokens.at(start - 2)) && isInStatement(tokens, name);
}

/** `variables` are the places where their names are declared. */
export function exposeHostUses(source: Source, functions: MarkedFunction[], variables: number[]): void {
  const { tokens } = source;
  /** For each name that has been declared, the token from which on it means the device's variable. */
  const visibleFrom = new Map<string, number>();
  for (const index of source.find(...new Set(variables.map((each) => tokens.at(each))))) {
    const word = tokens.at(index);
    const from = visibleFrom.get(word);
    if (variables.includes(index)) visibleFrom.set(word, index);
    if (from === undefined || variables.includes(index) || source.isInSystemHeader(index)) continue;
    const start = startOfQualifiedName(tokens, index);
    if (start === index && mayBeDeclared(tokens, index)) {
      visibleFrom.set(word, Math.max(from, endOfScope(tokens, index)));
      continue;
    }
    const isVisible = start < index || index >= from;
    if (isVisible && functionAround(functions, index)?.runsOnHost !== false && isValue(tokens, start, index)) {
      source.prepend(start, ` ${HELPERS}::exposed(`);
      source.append(index, ')');
    }
  }
}
