// The repository's classes, known by their unqualified names.
import { addTo } from '../maps.ts';
import type { Class } from './types.ts';

function closure(start: string, links: Map<string, string[]>): Set<string> {
  const found = new Set([start]);
  for (const each of found) for (const next of links.get(each) ?? []) found.add(next);
  return found;
}

export class Classes {
  readonly #files = new Map<string, string[]>();
  readonly #bases = new Map<string, string[]>();
  readonly #derived = new Map<string, string[]>();

  add(file: string, classes: Class[]): void {
    for (const { name, bases } of classes) {
      addTo(this.#files, name, file);
      for (const base of bases) {
        addTo(this.#bases, name, base);
        addTo(this.#derived, base, name);
      }
    }
  }

  has(name: string): boolean {
    return this.#files.has(name);
  }

  filesOf(name: string): string[] {
    return this.#files.get(name) ?? [];
  }

  /** A class and its bases at any remove, nearest first. */
  andBases(name: string): Set<string> {
    return closure(name, this.#bases);
  }

  /** A class and all that derive from it. */
  andDerived(name: string): Set<string> {
    return closure(name, this.#derived);
  }
}
