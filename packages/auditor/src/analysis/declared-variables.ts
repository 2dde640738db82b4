// The parameters and local variables of a function, each with the words of its type.
import { type Body, type Span, type Tokens, isName, isWord } from '@cuguard/cuda-source';
import { addTo, oncePer } from '../maps.ts';
import { isDeclarator, isMember, parameterNames, startOfType } from '../project/declarations.ts';

export interface Variable {
  /** The token of its name. */
  at: number;
  /** The token at which its scope ends. */
  end: number;
  type: string[];
}

/** Whether a declaration can start at a token, which tells "T* x[4]" from the product in "y = a * x[4]". */
function startsStatement(tokens: Tokens, from: number): boolean {
  const before = tokens.at(from - 1);
  if (/^(?:return|else|do)$/.test(tokens.at(from))) return false;
  if (before === '(') return tokens.at(from - 2) === 'for';
  if (before === ')') return /^(?:alignas|__\w+__)$/.test(tokens.at(tokens.partner(from - 1) - 1));
  return /^[;{}]$/.test(before);
}

/** The variable that is declared at a token, and those after it in the same statement, as in "T a, *b = c". */
function localsAt({ tokens, to }: Body, at: number): Variable[] {
  const from = startOfType(tokens, at);
  if (!startsStatement(tokens, from)) return [];
  let block = tokens.enclosing(at);
  while (block >= 0 && tokens.at(block) !== '{') block = tokens.enclosing(block);
  const end = block < 0 ? to : tokens.partner(block);
  const type = tokens.slice({ from, to: at });
  const shared = type.slice(0, type.findLastIndex((word) => !/^(?:[*&]|const|__restrict_*)$/.test(word)) + 1);
  const variables = [{ at, end, type }];
  for (let index = at; index < to && !/^[;)}]$/.test(tokens.at(index)); index = tokens.skip(index)) {
    if (tokens.at(index) !== ',') continue;
    let name = index + 1;
    while (/^(?:[*&]|const|__restrict_*)$/.test(tokens.at(name))) name++;
    if (isName(tokens.at(name)) && /^[=,;[({]$/.test(tokens.at(name + 1)))
      variables.push({ at: name, end, type: [...shared, ...tokens.slice({ from: index + 1, to: name })] });
  }
  return variables;
}

function parametersOf(body: Body): Variable[] {
  const { tokens, parameters = [], to } = body;
  const names = parameterNames(body);
  return parameters.flatMap((parameter, position) => {
    const [declaration = parameter] = tokens.split(parameter, '=');
    const at = tokens.outermost(declaration).findLast((index) => tokens.at(index) === names[position]);
    return at === undefined ? [] : [{ at, end: to, type: tokens.slice({ from: parameter.from, to: at }) }];
  });
}

const variablesIn = oncePer(
  (body: Body) => body,
  (body) => {
    const { tokens } = body;
    const variables = body.family.flatMap(parametersOf);
    for (let index = body.from; index < body.to; index++) {
      if (!isName(tokens.at(index)) || !/^[=,;:[({]$/.test(tokens.at(index + 1))) continue;
      const isPointer = tokens.at(index - 1) === '*' && isWord(tokens.at(index - 2));
      if (isPointer || isDeclarator(tokens, index)) variables.push(...localsAt(body, index));
    }
    const byName = new Map<string, Variable[]>();
    for (const each of variables.sort((left, right) => left.at - right.at)) addTo(byName, tokens.at(each.at), each);
    return byName;
  },
);

/** The parameter or the local variable that the name at a token means, if it means one. */
export function variableAt({ tokens, outermost }: Body, index: number): Variable | undefined {
  const namesakes = isMember(tokens, index) ? [] : variablesIn(outermost).get(tokens.at(index));
  return namesakes?.findLast(({ at, end }) => at <= index && index < end);
}

/** The value after a name that is assigned or initialised there. */
export function valueAfter(tokens: Tokens, name: number): Span | undefined {
  if (/^[({]$/.test(tokens.at(name + 1))) return tokens.inside(name + 1);
  if (tokens.at(name + 1) !== '=') return undefined;
  let to = name + 2;
  while (!/^[,;)\]}]?$/.test(tokens.at(to))) {
    const closer = tokens.at(to) === '<' ? tokens.anglePartner(to) : -1;
    to = closer > 0 && /^[({]$/.test(tokens.at(closer + 1)) ? closer + 1 : tokens.skip(to);
  }
  return { from: name + 2, to };
}
