// The declaration of a variable, and the type that it gives.
import { type Body, type Tokens, isName } from '@cuguard/cuda-source';
import { isDeclarator, isMember, parameterNames, startOfName, startOfType } from '../project/declarations.ts';
import type { Unit } from '../project/project.ts';
import { scopesOf } from '../project/scopes.ts';
import { occurrencesIn } from './variables.ts';

const LONGEST_VALUE = 40;
const MOST_CLASS_FILES = 8;

/** Whether a name is declared there. A name that starts a statement only follows a macro without a semicolon. */
export function declaresAt({ tokens, flow }: Body, index: number): boolean {
  return isDeclarator(tokens, index) && flow.stepAt(index)?.from !== startOfName(tokens, index);
}

/** The token that declares the local variable or the parameter that a name means, if it means one. */
export function localDeclarationOf(body: Body, index: number): number | undefined {
  const { tokens, outermost } = body;
  const name = tokens.at(index);
  if (isMember(tokens, index)) return undefined;
  const isInScope = (at: number) => {
    let block = tokens.enclosing(at);
    while (block >= outermost.from && tokens.at(block) !== '{') block = tokens.enclosing(block);
    return block < outermost.from || index < tokens.partner(block);
  };
  const isFunction = (at: number) =>
    tokens.at(at + 1) === '(' && /^(?:void|extern)$/.test(tokens.at(outermost.flow.stepAt(at)?.from ?? -1));
  const isVariable = (at: number) => declaresAt(outermost, at) && !isFunction(at);
  const local = occurrencesIn(outermost)
    .get(name)
    ?.findLast((at) => at <= index && isVariable(at) && isInScope(at));
  if (local !== undefined) return local;
  for (const each of body.lineage) {
    const parameter = each.parameters?.[parameterNames(each).indexOf(name)];
    if (parameter) return parameter.from + Math.max(0, tokens.slice(parameter).indexOf(name));
  }
  return undefined;
}

/** The words before a declared name, as far as they belong to its type. For `auto`, the words of its first value. */
function typeAt(tokens: Tokens, declarator: number): string[] {
  const words = tokens.slice({ from: startOfType(tokens, declarator), to: declarator });
  if (!words.includes('auto')) return words;
  const value = tokens.slice({ from: declarator + 2, to: declarator + LONGEST_VALUE });
  const end = value.findIndex((word) => /^[({;]$/.test(word));
  return ['auto', ...value.slice(0, Math.max(0, end))];
}

/** The type of a member or a global, from the first declaration of its name outside a function in these files. */
function outerTypeOf({ project, source, body }: Unit, name: string): string[] | undefined {
  const owner = scopesOf(body).at(-1)?.name ?? '';
  const reached = project.includes.reachedFrom(source.path);
  const classFiles = [...project.classes.andBases(owner)].flatMap((each) => project.classes.filesOf(each));
  const files = new Set([source.path, ...classFiles.filter((file) => reached.has(file)).slice(0, MOST_CLASS_FILES)]);
  for (const file of files) {
    for (const { tokens, rest } of project.source(file).code.readings) {
      for (const { from, to } of rest)
        for (let index = from; index < to; index++)
          if (tokens.at(index) === name && /^[;={[]$/.test(tokens.at(index + 1)) && isDeclarator(tokens, index))
            return typeAt(tokens, index);
    }
  }
  return undefined;
}

/** The words of the type of the object whose member is named at `member`, or undefined if that is not known. */
export function receiverTypeOf(unit: Unit, member: number): string[] | undefined {
  const { body } = unit;
  const { tokens } = body;
  let object = member - (tokens.at(member - 1) === 'template' ? 3 : 2);
  while (tokens.at(object) === ']' && tokens.partner(object) > 0) object = tokens.partner(object) - 1;
  if (tokens.at(object) === 'this')
    return scopesOf(body)
      .slice(-1)
      .map(({ name }) => name);
  // A static method's result, as in "Device::get().sync()", is most likely of its own class.
  const method = tokens.at(object) === ')' ? tokens.partner(object) - 1 : -1;
  if (tokens.at(method - 1) === '::') return ['auto', tokens.at(method - 2)];
  if (!isName(tokens.at(object))) return undefined;
  const local = localDeclarationOf(body, object);
  return local === undefined ? outerTypeOf(unit, tokens.at(object)) : typeAt(tokens, local);
}
