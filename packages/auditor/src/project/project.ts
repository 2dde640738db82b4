// Finds the repository's own functions and macros by name. Files are read again on demand, and few are held at once.
import { LIBRARIES, statusFunctions } from '@cuguard/catalog';
import { DEFAULT_PREFIX } from '@cuguard/core';
import type { Body } from '@cuguard/cuda-source';
import { LRUCache } from 'lru-cache';
import type { Effect } from '../effect.ts';
import type { Fate } from '../fate.ts';
import { detach } from '../finding.ts';
import { MOST_DEFINITIONS } from '../limits.ts';
import { addTo, remember } from '../maps.ts';
import { Classes } from './classes.ts';
import { Includes } from './includes.ts';
import { nearestOf } from './nearest.ts';
import { Source } from './source.ts';
import { type Definition, type Summary, summarise, valuesIn } from './summary.ts';

// A file that has been read takes about 30 bytes a character. A huge one still leaves room for those that it uses.
const MOST_HELD_CHARACTERS = 250_000;
const HEADER = /\.(?:cuh|hu|h|hh|hpp|hxx|h\+\+|inl|inc|[it]pp|tcc)$/i;
const STATUS_TYPES = new Set([
  ...LIBRARIES.flatMap(({ statusType, statusEnum }) => [statusType, statusEnum ?? statusType]),
  'cufftResult_t',
  'cublasStatus',
]);

let catalog: ReturnType<typeof statusFunctions> | undefined;

/** The library whose status a function returns. */
export const libraryOf = (name: string): string | undefined => (catalog ??= statusFunctions())(name);
export const isStatusType = (name: string): boolean => name.length > 7 && STATUS_TYPES.has(name);

/** Whether a file may use it without including its file, or by an #include that could not be followed. */
export const isShared = ({ isInternal, file, kind }: Definition): boolean =>
  kind !== 'lambda' && (!isInternal || HEADER.test(file));

/** A body, with all that is needed to understand it. */
export interface Unit {
  project: Project;
  source: Source;
  body: Body;
}

/**
 * What the analysis of one body needs to know about the code that it calls. The answers come from analysing that code
 * in the same way, so they are passed in, and imports point one way. analysis/wrappers.ts and effects.ts give them.
 */
export interface Callees {
  /** What becomes of a status that is an argument of the call whose name is at the token `callee`. */
  fatesInWrapper: (unit: Unit, callee: number, position: number) => Fate[];
  /** What the function or macro whose name is at a token does to the last error, if anything. */
  effectOfName: (unit: Unit, index: number) => Effect | undefined;
  effectOfBody: (unit: Unit) => Effect;
}

const cacheOfSources = (characters: number) =>
  new LRUCache<string, Source>({
    maxSize: characters,
    sizeCalculation: ({ code }) => Math.min(1 + code.text.length * code.readings.length, 0.4 * characters),
  });

export class Project {
  readonly callees: Callees;
  readonly summaries = new Map<string, Summary>();
  readonly classes = new Classes();
  /** Whether cuguard.json says that a central check covers a file's launches. */
  hasDeclaredCheck: (file: string) => boolean = () => false;
  /** The namespace that cuguard.json gives to cuguard's headers. */
  prefix = DEFAULT_PREFIX;
  /** The time so far that reading files again has taken. */
  millisecondsReading = 0;
  #sources = cacheOfSources(MOST_HELD_CHARACTERS);
  readonly #names = new Map<string, string>();
  /** By name, and then by file. */
  readonly #definitions = new Map<string, Map<string, Definition[]>>();
  readonly #mentioners = new Map<string, Definition[]>();
  /** By name, the files in which it may be a function that is not called. */
  readonly #valueFiles = new Map<string, string[]>();
  readonly #nearest = new Map<string, (from: string) => Definition[]>();
  #includes: Includes | undefined;
  /** A file asks about the same few names over and over. */
  #asker = { file: '', answers: new Map<string, Definition[]>() };

  constructor(callees: Callees) {
    this.callees = callees;
  }

  /** Every file must be added before the first question is asked. */
  add(source: Source): void {
    const summary = summarise(source, {
      intern: (name) => this.#intern(name),
      isStatusFunction: (name) => libraryOf(name) !== undefined,
      isStatusType,
    });
    this.summaries.set(source.path, summary);
    this.classes.add(source.path, summary.classes);
    for (const name of valuesIn(source.code)) addTo(this.#valueFiles, this.#intern(name), source.path);
    for (const definition of summary.definitions) {
      const byFile = remember(this.#definitions, definition.name, () => new Map<string, Definition[]>());
      if ((byFile.get(source.path)?.length ?? 0) < MOST_DEFINITIONS) addTo(byFile, source.path, definition);
      for (const name of definition.mentions) addTo(this.#mentioners, name, definition);
    }
  }

  #intern(name: string): string {
    const known = this.#names.get(name);
    if (known !== undefined) return known;
    const copy = detach(name);
    this.#names.set(copy, copy);
    return copy;
  }

  get includes(): Includes {
    return (this.#includes ??= new Includes(this.summaries));
  }

  /** For --fix, which follows calls through many files, and would otherwise read each of them over and over. */
  holdMoreFiles(): void {
    this.#sources = cacheOfSources(40 * MOST_HELD_CHARACTERS);
  }

  source(file: string): Source {
    return remember(this.#sources, file, () => {
      const start = performance.now();
      const source = new Source(file);
      this.millisecondsReading += performance.now() - start;
      return source;
    });
  }

  /** A unit for each reading of a definition. */
  unitsOf({ file, offset }: Definition): Unit[] {
    const source = this.source(file);
    return source.bodiesNamedAt(offset).map((body) => ({ project: this, source, body }));
  }

  definitionOf({ source, body }: Unit): Definition | undefined {
    const offset = body.tokens.offset(body.nameAt);
    return this.#definitions
      .get(body.name)
      ?.get(source.path)
      ?.find((each) => each.offset === offset);
  }

  isDefined(name: string): boolean {
    return this.#definitions.has(name);
  }

  /** In any file. */
  named(name: string): Definition[] {
    return [...(this.#definitions.get(name)?.values() ?? [])].flat();
  }

  /** The definitions of a name in a file, or else in those that it includes. */
  visible(name: string, from: string): Definition[] {
    const byFile = this.#definitions.get(name);
    if (!byFile) return [];
    const own = byFile.get(from);
    return own ?? this.inSight(name, from);
  }

  /** The definitions of a name in a file and in those that it includes, other than lambdas inside functions. */
  inSight(name: string, from: string): Definition[] {
    const byFile = this.#definitions.get(name);
    if (!byFile) return [];
    if (this.#asker.file !== from) this.#asker = { file: from, answers: new Map() };
    return remember(this.#asker.answers, name, () => this.#included(byFile, from));
  }

  #included(byFile: Map<string, Definition[]>, from: string): Definition[] {
    const reached = this.includes.reachedFrom(from);
    const files = byFile.size < reached.size ? [...byFile.keys()].filter((file) => reached.has(file)) : [...reached];
    return files
      .flatMap((file) => byFile.get(file) ?? [])
      .filter(({ kind, end }) => kind !== 'lambda' || end === Infinity);
  }

  /** What a name most likely means in a file: what it sees, what a file that includes it sees, or the nearest. */
  resolve(name: string, from: string): Definition[] {
    if (!this.isDefined(name)) return [];
    let visible = this.visible(name, from);
    if (visible.length === 0) visible = this.visible(name, this.includes.of(from)[0]?.includer ?? from);
    if (visible.length > 0) return visible.slice(0, MOST_DEFINITIONS);
    const nearest = remember(this.#nearest, name, () =>
      nearestOf(this.named(name).filter(isShared), ({ file }) => file),
    );
    return nearest(from).slice(0, MOST_DEFINITIONS);
  }

  mentioners(name: string): Definition[] {
    return this.#mentioners.get(name) ?? [];
  }

  /** The files that may call a name, or use it as a value. */
  filesUsing(name: string): string[] {
    return [...new Set([...this.mentioners(name).map(({ file }) => file), ...(this.#valueFiles.get(name) ?? [])])];
  }

  /** These names, and those of all that mention them at any remove. A name that is not among them leads to none. */
  leadingTo(names: string[], counts: (definition: Definition) => boolean = () => true): Set<string> {
    const found = new Set(names);
    for (const name of found) for (const each of this.mentioners(name)) if (counts(each)) found.add(each.name);
    return found;
  }
}
