// The little that is kept of every file, so that a repository of any size can be searched for a name.
import { InputError } from '@cuguard/core';
import { type Body, type CodeFile, isName, opensChevrons } from '@cuguard/cuda-source';
import { MOST_SITES } from '../limits.ts';
import { isMember, localNames, mustNotThrow, parameterNames } from './declarations.ts';
import { deletersNamedIn, isDeleter } from './deleters.ts';
import type { Source } from './source.ts';

/** Stands for a launch among the names that a definition mentions. */
export const CHEVRONS = '<<<';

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
  mustNotThrow: boolean;
  /** The function, if this is a macro for nothing but its name or a call of it. */
  forwards?: { name: string; calls: boolean } | undefined;
}

export interface Summary {
  definitions: Definition[];
  includes: { path: string; quoted: boolean; offset: number; atFileScope: boolean }[];
  /** The names that it gives to smart pointers as deleters, and those that its deleters call. */
  deleters: string[];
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
    if ((kind === 'macro' ? !isMember(tokens, index) : mayBeCalled) && isName(word)) names.add(word);
  }
  if (kind === 'macro') for (const own of [...parameterNames(body), ...localNames(body)]) names.delete(own);
  return [...names];
}

function forwardOf({ tokens, kind, ...span }: Body): Definition['forwards'] {
  let { from, to } = span;
  while (tokens.at(from) === '(' && tokens.partner(from) === to - 1) [from, to] = [from + 1, to - 1];
  if (tokens.at(from) === '::') from++;
  if (kind !== 'macro' || !isName(tokens.at(from))) return undefined;
  const calls = to > from + 1;
  return !calls || tokens.partner(tokens.argumentsOf(from)) === to - 1 ? { name: tokens.at(from), calls } : undefined;
}

function survey({ code, directives }: CodeFile, { isStatusFunction, isStatusType }: Vocabulary) {
  let [sites, mentionsCuda] = [0, false];
  for (const { words } of [code, ...directives]) {
    words.forEach((word, index) => {
      if (word === '<' ? words[index + 1] === '<' && words[index + 2] === '<' : isStatusFunction(word)) sites++;
      mentionsCuda ||= word === '__global__' || word === 'threadIdx' || word === 'cudaSuccess' || isStatusType(word);
    });
  }
  return { sites, mentionsCuda };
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
      mustNotThrow: mustNotThrow(body),
      forwards: forwards && { ...forwards, name: intern(forwards.name) },
    });
  }
  const { sites, mentionsCuda } = survey(code, vocabulary);
  if (sites > MOST_SITES) throw new InputError(`it has more than ${MOST_SITES} calls and launches`);
  const hasCheck = [...definitions.values()].some(({ name, kind }) => kind === 'macro' && /check|safe/i.test(name));
  const deleters = [
    ...code.readings.flatMap(({ tokens }) => deletersNamedIn(tokens)),
    ...bodies.filter(isDeleter).flatMap(mentionsOf),
  ];
  return {
    definitions: [...definitions.values()],
    includes: code.includes.map(({ path: included, quoted, from }) => ({
      path: intern(included),
      quoted,
      offset: from,
      atFileScope: code.isAtFileScope(from),
    })),
    deleters: [...new Set(deleters)].map(intern),
    isRelevant: code.problems.length > 0 || sites > 0 || mentionsCuda || hasCheck,
    replacesHeader: code.code.words.some(
      (word, index, words) => words[index - 1] === '}' && words[index + 1] === ';' && isStatusType(word),
    ),
  };
}
