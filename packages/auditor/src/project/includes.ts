// Which file an #include means. The include path is not known, so the nearest file of that name is taken.
import path from 'node:path';
import { LRUCache } from 'lru-cache';
import { addTo, remember } from '../maps.ts';
import { nearestOf } from './nearest.ts';
import type { Summary } from './summary.ts';

type Include = Summary['includes'][number];

export interface Inclusion extends Include {
  includer: string;
  /** Undefined for a header from outside the repository. */
  file: string | undefined;
}

export class Includes {
  readonly #from = new Map<string, Inclusion[]>();
  readonly #of = new Map<string, Inclusion[]>();
  readonly #reached = new LRUCache<string, Set<string>>({ max: 200 });

  constructor(summaries: Map<string, Summary>) {
    const byName = new Map<string, string[]>();
    for (const file of summaries.keys()) addTo(byName, path.basename(file), file);
    const finders = new Map<string, (from: string) => string[]>();
    const search = (included: string) => {
      const tail = path.normalize(`/${included}`);
      const matches = byName.get(path.basename(included))?.filter((file) => file.endsWith(tail));
      return nearestOf(matches ?? [], (file) => file);
    };
    for (const [includer, { includes }] of summaries) {
      for (const include of includes) {
        const beside = path.resolve(path.dirname(includer), include.path);
        const file =
          include.quoted && summaries.has(beside)
            ? beside
            : remember(finders, include.path, () => search(include.path))(includer).find((each) => each !== includer);
        const inclusion = { ...include, includer, file };
        addTo(this.#from, includer, inclusion);
        if (file) addTo(this.#of, file, inclusion);
      }
    }
  }

  /** The directives in a file. */
  from(file: string): Inclusion[] {
    return this.#from.get(file) ?? [];
  }

  /** The directives that name a file. */
  of(file: string): Inclusion[] {
    return this.#of.get(file) ?? [];
  }

  /** A file, and all that it includes at any depth. */
  reachedFrom(start: string): Set<string> {
    return remember(this.#reached, start, () => {
      const reached = new Set([start]);
      for (const each of reached) for (const { file } of this.from(each)) if (file) reached.add(file);
      return reached;
    });
  }

  /** Whether a file includes a header of this name at any depth, be it the repository's or not. */
  reaches(start: string, header: string): boolean {
    return [...this.reachedFrom(start)].some((file) =>
      this.from(file).some((each) => path.basename(each.path) === header),
    );
  }
}
