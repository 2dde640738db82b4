// Rewrites a piece of a kernel's signature so that it means the same in a generated header, or says why it cannot.
import path from 'node:path';
import type { Namespace } from '@cuguard/cuda-source';
import { KEYWORD, headerOfKnownName } from './known-names.ts';
import { type Entry, type Part, type Position, compare, isConditional, isHeader, isMacro } from './parts.ts';
import type { Unit } from './unit.ts';

/** What a kernel's signature can name of the runtime that every launcher includes. */
const VIEW_NAMES = ['span', 'span2d', 'span3d', 'strided', 'ptr', 'restrict_ptr', 'guard_mode', 'array', 'packet'];

/** Its message completes the sentence "kernel K has no launcher: ...". */
export class Unwrappable extends Error {}

/** What rewritten text depends on. */
export interface Needs {
  systemHeaders: Set<string>;
  userHeaders: Set<Part>;
  records: { namespaces: Namespace[]; declaration: string }[];
}

/** Where a piece of text stands. */
export interface Context {
  namespaces: Namespace[];
  position: Position;
  /** The template's parameters, which mean what they say. */
  bound: string[];
  needs: Needs;
  /** Whether to replace even the aliases and macros that a header could supply. */
  spellsOut?: boolean;
}

const DEEPEST_ALIAS = 16;
const LONGEST_TEXT = 2000;
// Literals and members are matched only to be left alone, as is the keyword in "const ::name".
const TOKEN =
  /"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|\.?\d[\w.']*|(?:>::|(?<!\.)\.|->) ?\w+|(?:const|volatile|typename|struct|class|enum)\b|((?:::)?[A-Za-z_]\w*(?: ?:: ?[A-Za-z_]\w*)*)/g;
const POINTED_TO = /^( const)? ?\*|^ @\[\]$/;

export const noNeeds = (): Needs => ({ systemHeaders: new Set(), userHeaders: new Set(), records: [] });

/** Names in an inline or unnamed namespace are found without it. */
export function pathOf(namespaces: Namespace[]): string[] {
  return namespaces.filter(({ name, inline }) => name && !inline).map(({ name }) => name);
}

/** "a::b" gives a::b, a and the global namespace. */
const outwards = (inner: string[]) => inner.map((_, index) => inner.slice(0, inner.length - index)).concat([[]]);
const isWithin = (inner: string[], outer: string[]) => outer.every((name, index) => inner[index] === name);
const meaningOf = (entry: Entry) => JSON.stringify(entry, ['kind', 'type', 'text', 'target']);

export class Resolver {
  private readonly entries = new Map<string, Entry[]>();
  private readonly directives: { at: string[]; used: string[]; position: Position }[];

  constructor(
    private readonly unit: Unit,
    private readonly prefix: string,
  ) {
    const namespaces = new Set<string>();
    for (const entry of unit.entries.filter((each) => !isMacro(each))) {
      const key = [...pathOf(entry.scope.namespaces), entry.name].join('::');
      if (!this.entries.get(key)?.push(entry)) this.entries.set(key, [entry]);
      for (const each of outwards(pathOf(entry.scope.namespaces))) namespaces.add(each.join('::'));
    }
    this.directives = unit.parts.flatMap((part) =>
      part.file.usedNamespaces.map(({ name, scope, line }) => {
        const at = pathOf([...part.namespaces, ...scope.namespaces]);
        const used = outwards(at)
          .map((outer) => [...outer, ...name.split('::')])
          .find((each) => namespaces.has(each.join('::')));
        return { at, used: used ?? name.split('::'), position: [...part.position, line] };
      }),
    );
  }

  resolve(text: string, context: Context, depth = 0): string {
    const rewritten = text.replace(TOKEN, (token, name: string | undefined, at: number) =>
      name ? this.resolveName(name.replaceAll(' ', ''), text.slice(at + token.length), context, depth) : token,
    );
    if (/[^ -~]/.test(rewritten.replace(/"[^"]*"/g, '')))
      throw new Unwrappable('its signature has a name that is not ASCII');
    if (rewritten.length > LONGEST_TEXT)
      throw new Unwrappable(`a type in it is longer than ${LONGEST_TEXT} characters`);
    return rewritten;
  }

  /** Text that has been resolved, with what its aliases stand for in their place, if that is known for all. */
  spellOut(text: string): string {
    try {
      return this.resolve(text, { namespaces: [], position: [Infinity], bound: [], needs: noNeeds(), spellsOut: true });
    } catch (error) {
      if (error instanceof Unwrappable) return text;
      throw error;
    }
  }

  private resolveName(spelled: string, after: string, context: Context, depth: number): string {
    if (depth > DEEPEST_ALIAS)
      throw new Unwrappable(`${spelled} is defined through more than ${DEEPEST_ALIAS} other names`);
    const macros = this.unit.macros.named(spelled, context.position);
    if (macros.length > 0) return this.useDeclared(spelled, '', macros, after, context, depth);
    if (KEYWORD.test(spelled) || context.bound.includes(spelled.split('::')[0] ?? '')) return spelled;

    const parts = spelled.replace(/^::/, '').split('::');
    for (const scope of this.scopesAround(
      spelled.startsWith('::') ? [] : pathOf(context.namespaces),
      context.position,
    )) {
      for (let length = 1; length <= parts.length; length++) {
        const name = [...scope, ...parts.slice(0, length)].join('::');
        const rest = ['', ...parts.slice(length)].join('::');
        const entries = this.entries.get(name)?.filter(({ position }) => compare(position, context.position) <= 0);
        if (entries?.length) return this.useDeclared(name, rest, entries, after, context, depth);
        if (VIEW_NAMES.some((view) => name === `${this.prefix}::${view}`)) return `::${name}${rest}`;
        const header = headerOfKnownName(name);
        if (header) {
          context.needs.systemHeaders.add(header);
          return (name.includes('::') ? `::${name}` : name) + rest;
        }
      }
    }
    const isCalled = /^ ?\((?![*&])/.test(after);
    throw new Unwrappable(
      isCalled
        ? `cuguard cannot follow ${spelled}(...)`
        : `${spelled} is not declared in any file that cuguard found. If a header declares it, add that header's folder to includeDirs`,
    );
  }

  /** Where a name is looked for, in order. A used namespace counts as part of the nearest that holds it and its user. */
  private scopesAround(inner: string[], position: Position): string[][] {
    const earlier = this.directives.filter((each) => compare(each.position, position) <= 0);
    const inForce = earlier.filter(({ at }) => isWithin(inner, at));
    const seen = new Set(inForce.map(({ used }) => used.join('::')));
    for (const { at, used } of inForce) {
      for (const next of earlier.filter(
        (each) => each.at.join('::') === used.join('::') && !seen.has(each.used.join('::')),
      )) {
        seen.add(next.used.join('::'));
        inForce.push({ ...next, at });
      }
    }
    return outwards(inner).flatMap((scope) => [
      scope,
      ...inForce.filter(({ at, used }) => isWithin(at, scope) && isWithin(used, scope)).map(({ used }) => used),
    ]);
  }

  /** The headers that give a generated one this declaration, or the words that say why none can. */
  private headersWith({ part, visibleToHost, scope }: Entry): Part[] | string {
    if (!isHeader(part.source)) return 'this file. Move it to a header';
    const found =
      !visibleToHost || scope.namespaces.some(({ name }) => !name)
        ? 'hides it from other files'
        : this.unit.headersFor(part);
    return typeof found === 'string'
      ? `${path.basename(part.source.path)}, which a .cpp file cannot include because it ${found}`
      : found;
  }

  private useDeclared(
    name: string,
    rest: string,
    entries: Entry[],
    after: string,
    context: Context,
    depth: number,
  ): string {
    const [entry] = entries as [Entry];
    const [first, second] = new Set(entries.map(({ part }) => part));
    if (second && entries.some(({ part }) => part.conditional)) {
      const [one, other] = [first, second].map((part) => path.basename(part?.source.path ?? ''));
      throw new Unwrappable(`the meaning of ${name} depends on whether ${one} or ${other} is included`);
    }
    const homes = entries.map((each) => this.headersWith(each));
    const shared = homes.filter((home) => typeof home !== 'string');
    const isRecord = entries.every(({ kind }) => kind === 'record');
    const isPointedTo = !rest && POINTED_TO.test(after);
    // A class may be declared in many places; any other name must mean one thing.
    if (!context.spellsOut && (shared.length === entries.length || (shared.length > 0 && isRecord))) {
      for (const part of shared.flat()) {
        context.needs.userHeaders.add(part);
        for (const header of this.unit.standardHeadersBefore(part)) context.needs.systemHeaders.add(header);
      }
      if (shared.length === entries.length || isPointedTo) return isMacro(entry) ? name : `::${name}${rest}`;
    }

    const home = homes.find((each) => typeof each === 'string');
    if (entry.kind === 'record' && isRecord && isPointedTo && entry.scope.namespaces.every((each) => each.name)) {
      context.needs.records.push({
        namespaces: entry.scope.namespaces,
        declaration: `${entry.keyword} ${entry.name};`,
      });
      return `::${name}`;
    }
    if (entry.kind === 'record' || entry.kind === 'other' || entry.kind === 'opaque-macro') {
      throw new Unwrappable(`${name} is declared in ${home}`);
    }
    if (entries.some((each) => isConditional(each) || meaningOf(each) !== meaningOf(entry))) {
      throw new Unwrappable(`the meaning of ${name} depends on the preprocessor, and it is declared in ${home}`);
    }

    const there =
      entry.kind === 'macro'
        ? context
        : { ...context, namespaces: entry.scope.namespaces, position: entry.position, bound: [] };
    if (entry.kind === 'same-as') return this.resolveName(entry.target + rest, after, there, depth + 1);
    const text = entry.kind === 'alias' ? entry.type.replace(/ ?@/, '') : entry.text;
    // "const P" is not "const float*" when P is a pointer, so such a type must stay in one piece.
    if (entry.kind === 'alias' && /[*&([]|^const /.test(text)) {
      return `::${this.prefix}::detail::type<${this.resolve(text, there, depth + 1)}>${rest}`;
    }
    const resolved = this.resolve(text + rest + (isPointedTo ? '*' : ''), there, depth + 1);
    return isPointedTo ? resolved.slice(0, -1) : resolved;
  }
}
