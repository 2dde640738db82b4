// What the words of a type mean, as far as the repository's aliases tell.
import path from 'node:path';
import { isName } from '@cuguard/cuda-source';
import { addTo, oncePer } from '../maps.ts';
import { type Alias, USED_NAMESPACE } from '../project/aliases.ts';
import type { Project, Unit } from '../project/project.ts';

/** How many names are looked up for one type, since aliases may refer to each other. */
const MOST_LOOKUPS = 64;
const MOST_MEANINGS = 2;
const SPECIFIER =
  /^(?:const|volatile|constexpr|static|extern|register|typename|struct|class|union|&&?|__restrict|__(?:restrict|shared|constant|device|managed|grid_constant)__)$/;

export interface Type {
  /** Without its qualifier, as in "span" or "unsigned int". */
  name: string;
  /** The namespace or class just before the name, or nothing. */
  qualifier: string;
  arguments: Type[];
  /** How many times it is a pointer. */
  stars: number;
  /** The namespace of the copy of cuguard in which its name is looked up, if there is one. */
  prefix: string | undefined;
}

/** "cuguard", the configured prefix, and any other under which a file includes generated headers. */
export const prefixesOf = oncePer(
  (project: Project) => project,
  (project) => {
    const ours = [...project.summaries.keys()]
      .flatMap((file) => project.includes.from(file))
      .filter(({ file, path: included }) => !file && /\/(?:cuguard|device)\.cuh$/.test(included));
    return new Set(['cuguard', project.prefix, ...ours.map((each) => path.basename(path.dirname(each.path)))]);
  },
);

/** By name, the aliases of a file, and those that it gets from its headers. */
const aliasesInSight = oncePer(
  ({ source }: Unit) => source,
  ({ project, source }) => {
    const byName = new Map<string, (Alias & { isOwn: boolean })[]>();
    for (const file of project.includes.reachedFrom(source.path))
      for (const alias of project.summaries.get(file)?.aliases ?? [])
        addTo(byName, alias.name, { ...alias, isOwn: file === source.path });
    return byName;
  },
);

/** The aliases that a name may mean at a token. There are several if an #if chooses between them. */
function aliasesNamed(unit: Unit, at: number, name: string, qualifier = ''): Alias[] {
  const all = aliasesInSight(unit).get(name) ?? [];
  if (qualifier) return all.filter(({ owner }) => owner === qualifier);
  const offset = unit.body.tokens.offset(at);
  const around = all.filter(({ isOwn, scope }) => isOwn && scope.from <= offset && offset < scope.to);
  const outer = all.filter(({ owner }) => owner !== undefined);
  if (name === USED_NAMESPACE) return [...around, ...outer];
  const innermost = around.reduce((most, { block }) => Math.max(most, block), -1);
  return around.length > 0 ? around.filter(({ block }) => block === innermost) : outer;
}

function prefixFor(unit: Unit, at: number, qualifier: string): string | undefined {
  const meanings = aliasesNamed(unit, at, qualifier || USED_NAMESPACE).map(({ words }) => words.at(-1) ?? '');
  return [qualifier, ...meanings].find((name) => prefixesOf(unit.project).has(name));
}

function parse(words: string[]): Pick<Type, 'name' | 'qualifier' | 'stars'> & { lists: string[][] } {
  const type = { name: '', qualifier: '', stars: 0, lists: [] as string[][] };
  let depth = 0;
  for (const word of words) {
    if (word === '>' || word === ')') depth--;
    if ((depth === 0 && word === '<') || (depth === 1 && word === ',')) type.lists.push([]);
    else if (depth > 0) type.lists.at(-1)?.push(word);
    else if (word === '*' && !/^\d/.test(type.name)) type.stars++;
    else if (word === '::') Object.assign(type, { qualifier: type.name, name: '', lists: [] });
    else if (word !== '>' && !SPECIFIER.test(word)) type.name = `${type.name} ${word}`.trim();
    if (word === '<' || word === '(') depth++;
  }
  return type;
}

/** The type that some words name at a token. Where an #if chooses its meaning, one of ours is preferred. */
export function typeNamed(unit: Unit, at: number, words: string[], budget = { left: MOST_LOOKUPS }): Type {
  const { lists, ...type } = parse(words);
  const { name, qualifier, stars } = type;
  const mayBeAlias = budget.left-- > 0 && isName(name);
  const aliases = mayBeAlias ? aliasesNamed(unit, at, name, qualifier) : [];
  const meanings = aliases.slice(0, MOST_MEANINGS).map((alias) => {
    // "using a::name" gives a template a new name, and leaves its arguments to each use.
    const given = alias.parameters.length === 0 && lists.length > 0 ? words.slice(words.indexOf('<')) : [];
    const replaced = alias.words.flatMap((word) => lists[alias.parameters.indexOf(word)] ?? word);
    return typeNamed(unit, at, [...replaced, ...given.slice(0, given.lastIndexOf('>') + 1)], budget);
  });
  const meaning = meanings.find(({ prefix, arguments: { length } }) => prefix && length > 0) ?? meanings[0];
  if (meaning) return { ...meaning, stars: meaning.stars + stars };
  return {
    ...type,
    arguments: mayBeAlias ? lists.map((list) => typeNamed(unit, at, list, budget)) : [],
    prefix: prefixFor(unit, at, qualifier),
  };
}

/** The same for every way to write a type. */
export function spellType({ name, arguments: given, stars }: Type): string {
  return name + (given.length > 0 ? `<${given.map(spellType).join(', ')}>` : '') + '*'.repeat(stars);
}
