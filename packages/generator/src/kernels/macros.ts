import type { Expand, KernelsRead } from '@cuguard/cuda-source';
import { type Entry, type Part, type Position, compare, entriesOf, isConditional, isHeader, isMacro } from './parts.ts';
import { parse } from './sources.ts';

const DEEPEST_MACRO = 8;
const LONGEST_MACRO = 500;
// Whichever of these a macro turns out to be, the kernel's type and name are the same.
const MAKES_NO_DIFFERENCE =
  /^((__)?restrict(__)?|__launch_bounds__ ?\(.*\)|__(attribute__|declspec) ?\(+(visibility|dll).*\))?$/;

/** The macros of a kernel's file and its headers. */
export class Macros {
  private readonly byName = new Map<string, Entry[]>();
  private readonly writeKernels: Set<string>;
  private readonly openScopes: Set<string>;

  constructor(parts: Part[]) {
    const all = entriesOf(parts).filter(isMacro);
    for (const entry of all) this.byName.set(entry.name, [...(this.byName.get(entry.name) ?? []), entry]);
    this.writeKernels = thoseThatUse('__global__', all);
    this.openScopes = thoseThatUse('namespace', all);
  }

  named(name: string, at: Position): Entry[] {
    return this.byName.get(name)?.filter(({ position }) => compare(position, at) < 0) ?? [];
  }

  /** Reads a file again with its macros expanded, if they could change a kernel or the namespace of a name. */
  async expandIn(part: Part): Promise<void> {
    const { outerWords, names, path, text } = part.source;
    const expand = this.expanderFor(part);
    const used = [...outerWords].filter(([word]) => this.byName.has(word));
    const namespaces = new Set(names.flatMap(({ scope }) => scope.namespaces.map(({ name }) => name)));
    const matters =
      outerWords.has('__global__') ||
      used.some(([word]) => [this.writeKernels, this.openScopes, namespaces].some((set) => set.has(word)));
    if (matters && used.some(([word, lines]) => lines.some((line) => expand(word, line) !== undefined))) {
      part.file = await parse(path, text, expand);
    }
  }

  /** The kernels that are written by a macro which could not be expanded. */
  hiddenKernels({ file }: Part): KernelsRead['unreadable'] {
    return [...this.writeKernels].flatMap((word) =>
      (file.outerWords.get(word) ?? []).map((line) => ({
        line,
        name: undefined,
        reason: `it is written by the macro ${word}`,
      })),
    );
  }

  /** Expands the macros that have one meaning whatever the compiler's flags. */
  private expanderFor({ position }: Part): Expand {
    const expand = (word: string, line: number, depth: number): string | undefined => {
      const found = this.named(word, [...position, line]);
      const [first] = found;
      if (first?.kind !== 'macro' || depth > DEEPEST_MACRO) return undefined;
      if (found.some(isConditional) || found.length > 1) {
        return found.every((each) => each.kind === 'macro' && MAKES_NO_DIFFERENCE.test(each.text)) ? '' : undefined;
      }
      if (/^[\d."']/.test(first.text) && isHeader(first.part.source)) return undefined; // a constant's name reads better
      const text = first.text.replace(/"[^"]*"|\b[A-Za-z_]\w*/g, (inner) =>
        inner === word ? inner : (expand(inner, line, depth + 1) ?? inner),
      );
      return text.length > LONGEST_MACRO ? undefined : text;
    };
    return (word, line) => expand(word, line, 0);
  }
}

/** The macros that lead to a word, by themselves or through others. */
function thoseThatUse(word: string, macros: Entry[]): Set<string> {
  const users = new Map<string, string[]>();
  for (const each of macros) {
    for (const used of ('text' in each && each.text.match(/\w+/g)) || []) {
      if (!users.get(used)?.push(each.name)) users.set(used, [each.name]);
    }
  }
  const found = new Set(users.get(word));
  for (const known of found) for (const user of users.get(known) ?? []) found.add(user);
  return found;
}
