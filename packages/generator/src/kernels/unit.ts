// All that a kernel's file can see, and which of its headers a generated one can include.
import path from 'node:path';
import { isStandardHeader } from './known-names.ts';
import { Macros } from './macros.ts';
import { type Entry, type Part, compare, entriesOf, isMacro, placeParts } from './parts.ts';
import { type Source, withIncluded } from './sources.ts';

export class Unit {
  readonly entries: Entry[];
  private readonly includable = new Map<Part, Part[] | string>();

  private constructor(
    readonly roots: Source[],
    readonly parts: Part[],
    readonly macros: Macros,
  ) {
    this.entries = entriesOf(parts);
  }

  static async read(roots: Source[]): Promise<Unit> {
    const parts = placeParts(roots);
    const macros = new Macros(parts);
    for (const part of parts) await macros.expandIn(part);
    return new Unit(roots, parts, macros);
  }

  /**
   * The headers to include, in order, for a generated header to see `part` as the kernel does: itself, and the earlier
   * ones whose names it uses. If there is no such list, the words that complete "the header ...".
   */
  headersFor(part: Part): Part[] | string {
    const found = this.includable.get(part) ?? this.findHeadersFor(part);
    this.includable.set(part, found);
    return found;
  }

  /** The standard headers that the kernel's file includes before `part`, which may rely on them. */
  standardHeadersBefore({ position }: Part): string[] {
    return this.parts.flatMap((part) =>
      part.source.includes
        .filter((each) => !each.quoted && each.scope.branches.length === 0 && isStandardHeader(each.path))
        .filter(({ line }) => compare([...part.position, line], position) < 0)
        .map((each) => each.path),
    );
  }

  private findHeadersFor(part: Part): Part[] | string {
    const { source } = part;
    if (/["\\\n]/.test(source.path)) return 'has a path that cannot stand in an #include';
    if (part.namespaces.length > 0 || part.packed) return 'is included inside a namespace or a #pragma pack';
    const closure = withIncluded([source], true);
    const unfit = closure.find(({ whyNotForHost }) => whyNotForHost);
    if (unfit)
      return `${unfit === source ? '' : `includes ${path.basename(unfit.path)}, which `}${unfit.whyNotForHost}`;
    if (!source.hasIncludeGuard) return 'has no include guard';

    const own = new Set(closure.flatMap(({ names }) => names.map(({ name }) => name)));
    const needed = new Set<Part>();
    for (const entry of this.entries) {
      const isEarlier = !closure.includes(entry.part.source) && compare(entry.position, part.position) < 0;
      const isUsed =
        (isMacro(entry) || !own.has(entry.name)) && closure.some(({ hostWords }) => hostWords.has(entry.name));
      if (!isEarlier || !isUsed) continue;
      const isIncluder = compare(entry.part.position, part.position.slice(0, entry.part.position.length)) === 0;
      const more = isIncluder || entry.part.conditional ? '' : this.headersFor(entry.part);
      if (typeof more === 'string')
        return `depends on ${entry.name}, from ${path.basename(entry.part.source.path)}${more && `, which ${more}`}`;
      for (const each of more) needed.add(each);
    }
    return [...needed, part];
  }
}
