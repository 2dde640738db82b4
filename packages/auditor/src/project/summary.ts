// The little that is kept of every file, so that a repository of any size can be searched for a name.
import { InputError } from '@cuguard/core';
import { type Body, type CodeFile, isName, opensChevrons } from '@cuguard/cuda-source';
import { MOST_SITES } from '../limits.ts';
import { type Alias, allAliasesIn } from './aliases.ts';
import { isCubClass } from './cub.ts';
import { isMember, localNames, mayBeFunctionValue, parameterNames } from './declarations.ts';
import { endOfMacro } from './macro-ends.ts';
import { scopesOf } from './scopes.ts';
import type { Source } from './source.ts';
import { type Class, aliasesIn, classesIn, returnTypeOf } from './types.ts';

/** Stands for a launch among the names that a definition mentions. */
export const CHEVRONS = '<<<';

/** The templates of cuguard's that check an index, and the functions that make one. Other libraries use these names too. */
const VIEW_NAMES = new Set(
  'span span2d span3d strided array packet ptr restrict_ptr view_as view_as_truncated dynamic_shared ptr_cast'.split(
    ' ',
  ),
);

export interface Definition {
  file: string;
  name: string;
  kind: Body['kind'];
  /** Of its name. */
  offset: number;
  /** What a function calls, or the names that a macro takes from where it is used. */
  mentions: string[];
  takesArguments: boolean;
  /** Whether another file sees it only by including this one. */
  isInternal: boolean;
  isKernel: boolean;
  isDebugOnly: boolean;
  /** The macros that a build has to turn on to get it. */
  switches: string[];
  /** Whether it is under an #if, so that another definition of its name may take its place. */
  isConditional: boolean;
  /** The function, if this is a macro for nothing but its name or a call of it. `qualifier` is as in "a::name". */
  forwards?: { name: string; qualifier: string; calls: boolean } | undefined;
  /** The offset at which a macro is undefined or defined again, or the function around a lambda ends. Else infinite. */
  end: number;
  /** The namespaces and classes around it, from the outside in. */
  scopes: string[];
  /** How many arguments it takes, not counting defaults that only a declaration gives. */
  fewestArguments: number;
  mostArguments: number;
  /** The words of its return type that could name a status. */
  returns: string[];
}

export interface Summary {
  definitions: Definition[];
  includes: { path: string; quoted: boolean; offset: number; atFileScope: boolean }[];
  classes: Class[];
  aliases: Alias[];
  /** The namespaces from which it takes a name such as "span". */
  viewQualifiers: string[];
  /** New names for a library's status type, each with that type. */
  statusAliases: [string, string][];
  /** Whether a rule could have anything to say, without counting the repository's own macros. */
  isRelevant: boolean;
  /** Whether it defines a library's status type, and so stands in for that library's header. */
  replacesHeader: boolean;
}

export interface Vocabulary {
  intern: (name: string) => string;
  isStatusFunction: (name: string) => boolean;
  isStatusType: (name: string) => boolean;
}

function mentionsOf(body: Body): string[] {
  const { tokens, kind } = body;
  const names = new Set<string>();
  for (let index = body.from; index < body.to; index++) {
    const word = tokens.at(index);
    if (word === '<' && opensChevrons(tokens, index)) names.add(CHEVRONS);
    const next = tokens.at(index + 1);
    const mayBeCalled = next === '(' || next === '<' || word.charAt(0) < 'a'; // the last, for macros without arguments
    if (
      (kind === 'macro' ? !isMember(tokens, index) || next === '(' || next === '<' || next === '' : mayBeCalled) &&
      isName(word)
    )
      names.add(word);
  }
  if (kind === 'macro') for (const own of [...parameterNames(body), ...localNames(body)]) names.delete(own);
  return [...names];
}

function forwardOf({ tokens, kind, ...span }: Body): Definition['forwards'] {
  let { from, to } = span;
  while (tokens.at(from) === '(' && tokens.partner(from) === to - 1) [from, to] = [from + 1, to - 1];
  if (tokens.at(from) === '::') from++;
  let qualifier = '';
  for (; tokens.at(from + 1) === '::'; from += 2) qualifier = tokens.at(from);
  if (kind !== 'macro' || !isName(tokens.at(from))) return undefined;
  const calls = to > from + 1;
  const isAll = !calls || tokens.partner(tokens.argumentsOf(from)) === to - 1;
  return isAll ? { name: tokens.at(from), qualifier, calls } : undefined;
}

function arityOf({ tokens, parameters = [] }: Body): Pick<Definition, 'fewestArguments' | 'mostArguments'> {
  const all = parameters.map((each) => tokens.slice(each)).filter((words) => words.join() !== 'void');
  return {
    fewestArguments: all.filter((words) => !words.includes('=') && !words.includes('...')).length,
    mostArguments: all.some((words) => words.includes('...')) ? Infinity : all.length,
  };
}

function endOf({ code }: Source, body: Body): number {
  if (body.kind === 'macro') return endOfMacro(code, body.name, body.tokens.offset(body.nameAt));
  return body.parent ? body.tokens.offset(body.outermost.to - 1) + 1 : Infinity;
}

/** The names in a file that may stand for a function, or hold one, without being called, or that give a variable its value. */
export function valuesIn({ code, directives }: CodeFile): Set<string> {
  const names = new Set<string>();
  for (const { words } of [code, ...directives.filter(({ name }) => name === 'define')])
    words.forEach((word, index) => {
      const isValue = mayBeFunctionValue(words[index + 1] ?? '') || words[index - 1] === '=';
      if (isValue && !names.has(word) && isName(word)) names.add(word);
    });
  return names;
}

function survey({ code, directives }: CodeFile, { isStatusFunction, isStatusType }: Vocabulary) {
  let [sites, mentionsCuda] = [0, false];
  const viewQualifiers = new Set<string>();
  for (const { words } of [code, ...directives]) {
    words.forEach((word, index) => {
      if (word === '<' ? words[index + 1] === '<' && words[index + 2] === '<' : isStatusFunction(word)) sites++;
      mentionsCuda ||= word === '__global__' || word === 'threadIdx' || word === 'cudaSuccess' || isStatusType(word);
      mentionsCuda ||= isCubClass(word);
      if (word === '::' && VIEW_NAMES.has(words[index + 1] ?? '')) viewQualifiers.add(words[index - 1] ?? '');
    });
  }
  return { sites, mentionsCuda, viewQualifiers };
}

export function summarise(source: Source, vocabulary: Vocabulary): Summary {
  const { path, code, bodies } = source;
  const { intern, isStatusType } = vocabulary;
  const definitions = new Map<number, Definition>();
  for (const body of bodies.filter((each) => each.name || !each.parent)) {
    const { tokens, kind, head } = body;
    const offset = tokens.offset(body.nameAt);
    const forwards = forwardOf(body);
    definitions.set(offset, {
      file: path,
      name: intern(body.name),
      kind,
      offset,
      mentions: [...new Set([...(definitions.get(offset)?.mentions ?? []), ...mentionsOf(body).map(intern)])],
      takesArguments: body.parameters !== undefined,
      isInternal: kind !== 'function' || tokens.slice(head).includes('static'),
      isKernel: tokens.slice(head).includes('__global__'),
      isDebugOnly: source.isDebugOnly(offset),
      switches: source.switchesAt(offset),
      isConditional: code.branches.conditionsAt(offset).length > 0,
      forwards: forwards && { ...forwards, name: intern(forwards.name), qualifier: intern(forwards.qualifier) },
      end: endOf(source, body),
      scopes: kind === 'function' ? scopesOf(body).map(({ name }) => intern(name)) : [],
      ...arityOf(body),
      returns: returnTypeOf(body)
        .filter((word) => /^(?:auto|bool|int|void)$/.test(word) || isName(word))
        .map(intern),
    });
  }
  const { sites, mentionsCuda, viewQualifiers } = survey(code, vocabulary);
  if (sites > MOST_SITES) throw new InputError(`it has more than ${MOST_SITES} calls and launches`);
  const hasCheck = [...definitions.values()].some(({ name, kind }) => kind === 'macro' && /check|safe/i.test(name));
  return {
    definitions: [...definitions.values()],
    includes: code.includes.map(({ path: included, quoted, from }) => ({
      path: intern(included),
      quoted,
      offset: from,
      atFileScope: code.isAtFileScope(from),
    })),
    classes: classesIn(code).map(({ name, bases }) => ({ name: intern(name), bases: bases.map(intern) })),
    aliases: allAliasesIn(code).map(({ name, words, parameters, owner, ...place }) => ({
      name: intern(name),
      words: words.map(intern),
      parameters: parameters.map(intern),
      owner: owner && intern(owner),
      ...place,
    })),
    viewQualifiers: [...viewQualifiers].map(intern),
    statusAliases: aliasesIn(code)
      .filter(([, type]) => isStatusType(type))
      .map(([name, type]) => [intern(name), intern(type)]),
    isRelevant: code.problems.length > 0 || sites > 0 || mentionsCuda || hasCheck,
    replacesHeader: code.code.words.some(
      (word, index, words) => words[index - 1] === '}' && words[index + 1] === ';' && isStatusType(word),
    ),
  };
}
