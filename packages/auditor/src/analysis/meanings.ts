// Which of the repository's definitions a name means where it stands: by the macros in force, by its qualifier or its
// object's class, and by the number of its arguments. The types of arguments are not known, so overloads may remain.
import { type Tokens, isName } from '@cuguard/cuda-source';
import { MOST_DEFINITIONS } from '../limits.ts';
import { addTo, oncePer, remember } from '../maps.ts';
import { endOfMacro } from '../project/macro-ends.ts';
import { nearestOf } from '../project/nearest.ts';
import { type Project, type Unit, isShared } from '../project/project.ts';
import { scopesOf } from '../project/scopes.ts';
import type { Source } from '../project/source.ts';
import type { Definition } from '../project/summary.ts';
import { localDeclarationOf, receiverTypeOf } from './locals.ts';

const OTHERS_NAMESPACE = /^(?:std|thrust|cub|cuda|cg|cooperative_groups|at|c10|torch|py|pybind11|boost)$/;
const MOST_INCLUDERS = 16;

export interface Meanings {
  definitions: Definition[];
  /** False if it may as well mean something from outside the repository, as a method of an unknown object may. */
  isCertain: boolean;
}

const NOTHING: Meanings = { definitions: [], isCertain: true };

const ownerOf = ({ scopes }: Definition) => scopes.at(-1) ?? '';

export const isConstructor = (definition: Definition): boolean => ownerOf(definition) === definition.name;

/** A constructor is used as a function is. */
export const isMethod = (project: Project, definition: Definition): boolean =>
  project.classes.has(ownerOf(definition)) && !isConstructor(definition);

/** The macros of a name that may be in force at a token. In a #define, that is wherever the #define is in force. */
export function macrosAt(unit: Unit, index: number, name = unit.body.tokens.at(index)): Definition[] {
  const { project, source, body } = unit;
  if (!project.isDefined(name)) return [];
  const isMacro = ({ kind }: Definition) => kind === 'macro';
  const offset = body.tokens.offset(index);
  const around = body.outermost.kind === 'macro' ? project.definitionOf({ ...unit, body: body.outermost }) : undefined;
  const inSight = project.inSight(name, source.path).filter(isMacro);
  const own = inSight.filter(({ file }) => file === source.path);
  const inForce = own.filter((each) => each.offset < (around?.end ?? offset) && offset < each.end);
  if (inForce.length > 0) return inForce;
  // A header's macro holds from the last #include on, unless this file undefines it.
  const lastInclude = source.code.includes.findLast(({ from }) => from < offset)?.from ?? -1;
  if (endOfMacro(source.code, name, lastInclude) < offset) return [];
  const included = inSight.filter(({ file, end }) => file !== source.path && end === Infinity);
  if (inSight.length > 0) return included;
  const includers = project.includes.of(source.path).slice(0, MOST_INCLUDERS);
  const inherited = includers.flatMap(({ includer, offset: at }) =>
    project.inSight(name, includer).filter((each) => isMacro(each) && (each.file !== includer || at < each.end)),
  );
  const found = inherited.length > 0 ? inherited : project.resolve(name, source.path).filter(isMacro);
  return [...new Set(found)].slice(0, MOST_DEFINITIONS);
}

/** Undefined if it is not called, or if a macro or a pack may stand for several. */
function countArguments(tokens: Tokens, index: number): number | undefined {
  const opener = tokens.argumentsOf(index);
  if (opener < 0) return undefined;
  const { from, to } = tokens.inside(opener);
  let count = from < to ? 1 : 0;
  for (let at = from; at < to; at = tokens.skip(at)) {
    const word = tokens.at(at);
    if (word === '...' || word === '__VA_ARGS__') return undefined;
    if (word === '<' && tokens.anglePartner(at) > 0) at = tokens.anglePartner(at);
    else if (word === ',') count++;
  }
  return count;
}

/** The first of these lists that has anything in it. */
function firstOf(...lists: (() => Definition[])[]): Definition[] {
  for (const list of lists) {
    const found = list();
    if (found.length > 0) return found;
  }
  return [];
}

const nearestIn = oncePer(
  (project: Project) => project,
  () => new Map<string, (from: string) => Definition[]>(),
);

/** One way to look a name up. `key` tells it from the others. */
interface Lookup {
  key: string;
  accepts: (definition: Definition) => boolean;
}

/** The functions that a lookup accepts: those in sight that fit the arguments, or else the nearest. */
function find({ project, source, body }: Unit, index: number, { key, accepts }: Lookup): Definition[] {
  const name = body.tokens.at(index);
  const count = countArguments(body.tokens, index);
  const includer = project.includes.of(source.path)[0]?.includer;
  const within = (fit: string, fits: (definition: Definition) => boolean) => () => {
    const isWanted = (each: Definition) => each.kind === 'function' && fits(each) && accepts(each);
    const nearest = () => nearestOf(project.named(name).filter(isShared).filter(isWanted), ({ file }) => file);
    return firstOf(
      () => project.inSight(name, source.path).filter(isWanted),
      () => (includer ? project.inSight(name, includer).filter(isWanted) : []),
      () => remember(nearestIn(project), `${name} ${key} ${fit}`, nearest)(source.path),
    );
  };
  const any = within('', () => true);
  if (count === undefined) return any();
  // A declaration may give defaults that the definition does not show, and a macro may hold several arguments.
  return firstOf(
    within(`${count}`, (each) => each.fewestArguments <= count && count <= each.mostArguments),
    within(`${count}+`, (each) => count <= each.mostArguments),
    any,
  );
}

/** The methods that an object of these classes has or inherits. With `overrides`, those of derived classes too. */
function methodsOf(unit: Unit, index: number, classes: string[], overrides: boolean): Definition[] {
  const { project, body } = unit;
  const owners = methodOwnersIn(project, body.tokens.at(index));
  const of = (owner: string) => find(unit, index, { key: owner, accepts: (each) => ownerOf(each) === owner });
  return classes.flatMap((name) => {
    const inherited = [...project.classes.andBases(name)].filter((each) => owners.has(each)).slice(0, 1);
    const derived = overrides ? [...project.classes.andDerived(name)].filter((each) => owners.has(each)) : [];
    return [...new Set([...inherited, ...derived])].flatMap(of);
  });
}

const ownersByName = oncePer(
  (project: Project) => project,
  () => new Map<string, Map<string, Definition[]>>(),
);

/** The classes that define a method of this name. */
function methodOwnersIn(project: Project, name: string): Map<string, Definition[]> {
  return remember(ownersByName(project), name, () => {
    const owners = new Map<string, Definition[]>();
    for (const each of project.named(name)) if (isMethod(project, each)) addTo(owners, ownerOf(each), each);
    return owners;
  });
}

/** Any method of that name that can take the arguments. */
function anyMethod({ project, body: { tokens } }: Unit, index: number): Meanings {
  const count = countArguments(tokens, index) ?? 0;
  const all = [...methodOwnersIn(project, tokens.at(index)).values()].flat();
  return { definitions: all.filter(({ mostArguments }) => count <= mostArguments), isCertain: false };
}

function ofMember(unit: Unit, index: number): Meanings {
  const { project, body } = unit;
  if (methodOwnersIn(project, body.tokens.at(index)).size === 0) return NOTHING;
  const type = receiverTypeOf(unit, index) ?? ['auto'];
  const isThroughPointer = body.tokens.slice({ from: index - 2, to: index }).includes('->');
  const isOthers = type.some((word, at) => type[at + 1] === '::' && OTHERS_NAMESPACE.test(word));
  const isElement = body.tokens.at(index - 2) === ']';
  // Of "std::vector<A> all", all.f() is the library's, but all[0].f() is A's, as p->f() is of a smart pointer.
  if (isOthers && !isThroughPointer && !isElement && !type.includes('auto')) return NOTHING;
  const classes = type.filter((word) => project.classes.has(word));
  const definitions = methodsOf(unit, index, classes, isThroughPointer || type.includes('&'));
  if (definitions.length > 0) return { definitions, isCertain: true };
  return classes.length > 0 && !isThroughPointer && !type.includes('auto') ? NOTHING : anyMethod(unit, index);
}

function ofQualified(unit: Unit, index: number, qualifier: string): Meanings {
  const { project } = unit;
  const definitions = project.classes.has(qualifier)
    ? methodsOf(unit, index, [qualifier], false)
    : find(unit, index, { key: `in ${qualifier}`, accepts: ({ scopes }) => scopes.includes(qualifier) });
  if (definitions.length > 0) return { definitions, isCertain: true };
  const reached = project.includes.reachedFrom(unit.source.path);
  const isKnownClass = project.classes.filesOf(qualifier).some((file) => reached.has(file));
  if (OTHERS_NAMESPACE.test(qualifier) || isKnownClass) return NOTHING;
  const macros = macrosAt(unit, index); // in "gpu::CHECK(x)", the macro may stand for a function of that namespace
  if (macros.length > 0) return { definitions: macros, isCertain: true };
  // It may be an alias, a template's parameter, or a namespace that a macro opens.
  const free = find(unit, index, { key: 'free', accepts: (each) => !isMethod(project, each) });
  return { definitions: [...free, ...anyMethod(unit, index).definitions], isCertain: false };
}

const usedNamespacesIn = oncePer(
  (source: Source) => source,
  ({ code }) => [...code.text.matchAll(/\busing\s+([\w\s:]+);/g)].flatMap(([, names = '']) => names.split(/\W+/)),
);

function ofUnqualified(unit: Unit, index: number, isGlobal: boolean): Meanings {
  const { project, source, body } = unit;
  const scopes = isGlobal ? [] : scopesOf(body).map(({ name }) => name);
  const classes = scopes.filter((name) => project.classes.has(name));
  const open = [...scopes, ...usedNamespacesIn(source), body.tokens.at(index)];
  const isFree = (each: Definition) => !isMethod(project, each);
  const isOpen = (each: Definition) => isFree(each) && each.scopes.every((name) => open.includes(name));
  const definitions = firstOf(
    () => methodsOf(unit, index, classes, true),
    () => find(unit, index, { key: `from ${open.join()}`, accepts: isOpen }),
    () => find(unit, index, { key: 'free', accepts: isFree }),
  );
  if (definitions.length > 0) return { definitions, isCertain: true };
  return body.outermost.kind === 'macro' ? anyMethod(unit, index) : NOTHING;
}

export function meaningsAt(unit: Unit, index: number): Meanings {
  const { project, source, body } = unit;
  const { tokens } = body;
  const name = tokens.at(index);
  if (!project.isDefined(name)) return NOTHING;
  const joint = index - (tokens.at(index - 1) === 'template' ? 2 : 1);
  if (tokens.at(joint) === '.' || tokens.at(joint) === '->') return ofMember(unit, index);
  const qualifier = tokens.at(joint) === '::' ? tokens.at(tokens.calleeOf(joint)) : '';
  if (isName(qualifier)) return ofQualified(unit, index, qualifier);

  const macros = macrosAt(unit, index);
  if (macros.some(({ isConditional }) => !isConditional)) return { definitions: macros, isCertain: true };
  const local = macros.length > 0 ? undefined : localDeclarationOf(body, index);
  if (local !== undefined) {
    const [from, to] = [tokens.offset(local), tokens.offset(index)];
    const isAssigned = ({ kind, offset }: Definition) => kind === 'lambda' && from <= offset && offset <= to;
    return { definitions: project.visible(name, source.path).filter(isAssigned), isCertain: true };
  }
  const others = ofUnqualified(unit, index, tokens.at(joint) === '::');
  const global = project.inSight(name, source.path).filter(({ kind }) => kind === 'lambda');
  const certain = [...macros, ...global];
  return certain.length > 0 && !others.isCertain
    ? { definitions: certain, isCertain: true }
    : { ...others, definitions: [...certain, ...others.definitions] };
}
