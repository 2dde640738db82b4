// Decides where in a file each #include goes.
import path from 'node:path';
import { type Insertion, describeFile, lineEndOf } from '@cuguard/core';
import type { Condition } from '@cuguard/cuda-source';
import { addTo, remember } from '../maps.ts';
import type { Project } from '../project/project.ts';
import type { Source } from '../project/source.ts';
import type { Definition } from '../project/summary.ts';
import { isCompiledAsC, isOnlyForC } from './languages.ts';
import { macrosBetween, macrosOfIncluders } from './macros-before.ts';
import type { Header } from './repair.ts';

interface Placed {
  spelled: string;
  /** The start of a line. */
  at: number;
  /** All that must hold for it to be included. */
  conditions: Condition[];
}

export interface NewInclude extends Placed {
  /** Those of its conditions that need an #if of their own. */
  guards: Condition[];
}

/** Those of the wanted conditions that are not among the given. */
export const lacking = (wanted: Condition[], given: Condition[]): Condition[] =>
  wanted.filter((one) => !given.some((other) => other.expression === one.expression && other.holds === one.holds));

function directiveFor({ expression, holds }: Condition): string {
  const name = /^defined\((\w+)\)$/.exec(expression)?.[1];
  if (name) return `#if${holds ? '' : 'n'}def ${name}`;
  return holds ? `#if ${expression}` : `#if !(${expression})`;
}

export class IncludePlanner {
  readonly #project: Project;
  readonly #source: Source;
  readonly #added: NewInclude[] = [];
  readonly #present: Placed[];
  readonly #inherited: Definition[] | undefined;
  readonly #places: number[];
  readonly #clashes = new Map<string, Definition | undefined>();

  constructor(project: Project, source: Source) {
    this.#project = project;
    this.#source = source;
    this.#inherited = macrosOfIncluders(project, source.path);
    const { includes, branches } = source.code;
    this.#present = includes.map(({ path: included, quoted, from }) => ({
      spelled: quoted && !/^\w+\/(?:api\/|check\.h|cuguard\.cuh)/.test(included) ? `"${included}"` : `<${included}>`,
      at: from,
      conditions: branches.conditionsAt(from),
    }));
    this.#places = this.#findPlaces();
  }

  /** The best first: after each of the first run of includes from the last upwards, at the top, and after the rest. */
  #findPlaces(): number[] {
    const { code } = this.#source;
    const lineAfter = (offset: number) => code.line(code.lineAt(offset)).to;
    const firstCode = code.code.starts[0] ?? Infinity;
    const preamble = code.directives.filter(({ name, words }) => name !== 'pragma' || words[0] !== 'once');
    const [first] = preamble.slice(code.branches.hasIncludeGuard ? 2 : 0);
    const start = Math.min(firstCode, first?.from ?? Infinity);
    const lineStart = code.line(code.lineAt(start)).from;
    const top = code.comments.find(({ from, to }) => from < lineStart && lineStart < to) ? start : lineStart;
    const after = code.includes.filter(({ from }) => code.isAtFileScope(from)).map(({ to }) => lineAfter(to));
    const runEnd = code.code.starts.find((offset) => offset >= (after[0] ?? 0)) ?? Infinity;
    return [...after.filter((at) => at <= runEnd).reverse(), top, ...after.filter((at) => at > runEnd)];
  }

  /** Those of a site's conditions without which a build may have no CUDA, or lack the library. */
  #conditionsFor(header: Header, ofSite: Condition[]): Condition[] {
    const { code, path: file } = this.#source;
    // A header of the repository's own says nothing of the toolkit, whatever its name.
    const needed = this.#project.includes
      .from(file)
      .filter((each) => !each.file && header.needs.test(path.basename(each.path)))
      .map(({ offset }) => code.branches.conditionsAt(offset))
      .find((conditions) => lacking(conditions, ofSite).length === 0);
    const hasRuntime = file.endsWith('.cu') && header.needs.test('cuda_runtime.h');
    return (
      needed ??
      (hasRuntime ? ofSite.filter(({ expression }) => /HIP(?:CC)?(?![A-Z])|ROCM|CUDACC/.test(expression)) : ofSite)
    );
  }

  #clashAt(header: Header, at: number): Definition | undefined {
    // Programs define words of C++, such as static_assert, for C alone.
    const isForC = ({ file, offset }: Definition) =>
      isOnlyForC(this.#project.source(file), offset) && !isCompiledAsC(this.#project, this.#source.path);
    return remember(this.#clashes, `${at} ${header.spelled}`, () =>
      [...macrosBetween(this.#project, this.#source.path, 0, at), ...(this.#inherited ?? [])].find(
        (macro) => header.words().has(macro.takesArguments ? `${macro.name}(` : macro.name) && !isForC(macro),
      ),
    );
  }

  /** Nothing if the header is there already, and a string says why it cannot be. */
  plan(header: Header, site: number): NewInclude[] | string {
    const { branches } = this.#source.code;
    const ofSite = branches.conditionsAt(site);
    const serves = ({ spelled, at, conditions }: Placed) =>
      at <= site &&
      [header.spelled, ...header.alternatives].includes(spelled) &&
      lacking(conditions, ofSite).length === 0;
    if (this.#added.some(serves) || this.#present.some(serves)) return [];
    if (!this.#inherited) return 'this file is included inside braces, where it cannot include a header';

    const wanted = this.#conditionsFor(header, ofSite);
    let reason = `there is no safe place to include ${header.spelled}`;
    const places = this.#places.filter((each) => each <= site);
    // A header from outside may define what a condition tests, so then the latest place is the best.
    if (wanted.length > 0) places.sort((left, right) => right - left);
    for (const at of places) {
      const around = branches.conditionsAt(at - 1);
      const guards = lacking(wanted, around);
      if (lacking(around, wanted).length > 0) continue;
      const tested = new Set(guards.flatMap(({ expression }) => expression.match(/\w+/g) ?? []));
      if (
        tested.size > 0 &&
        macrosBetween(this.#project, this.#source.path, at, site).some(({ name }) => tested.has(name))
      )
        continue;
      const clash = this.#clashAt(header, at);
      if (!clash) return [{ spelled: header.spelled, at, conditions: [...around, ...guards], guards }];
      reason = `the macro ${clash.name} of ${describeFile(clash.file)} would break ${header.spelled}`;
    }
    return reason;
  }

  add(includes: NewInclude[]): void {
    this.#added.push(...includes);
  }

  /** Includes that have the same place and guards share them. */
  get insertions(): Insertion[] {
    const groups = new Map<string, NewInclude[]>();
    for (const each of this.#added) addTo(groups, JSON.stringify([each.at, each.guards]), each);
    return [...groups.values()].map((group) => {
      const [{ at, guards }] = group as [NewInclude];
      const lines = [
        ...guards.map(directiveFor),
        ...group.map(({ spelled }) => `#include ${spelled}`),
        ...guards.map(() => '#endif'),
      ];
      return { at, text: [...lines, ''].join(lineEndOf(this.#source.code.text)) };
    });
  }
}
