// Every status of every library, by name and by number.
import { type Library, loadCatalog } from '@cuguard/catalog';

export interface Status {
  name: string;
  code: number;
  fatal: boolean;
  advice: string | undefined;
  /** Set where the newest version of its library no longer has it under this number. */
  retired: boolean;
  library: Library;
}

export interface StatusTable {
  /** In the catalog's order of libraries, with each library's retired ones last. */
  all: Status[];
  /** In any case. There are several where a library has renumbered its statuses, and the current one is first. */
  named(name: string): Status[];
  numbered(code: number): Status[];
  /** Whether the word is a status's name or number. */
  has(word: string): boolean;
}

/** The runtime and the driver give the same failure the same number. */
export const isCuda = ({ library }: Status) => library.name === 'runtime' || library.name === 'driver';

export const areTwins = (left: Status, right: Status) =>
  left.code === right.code && (left.library === right.library || (isCuda(left) && isCuda(right)));

export const parseNumber = (word: string) =>
  /^([-+]?\d{1,15}|0x[\da-f]{1,8})$/i.test(word) ? Number(word) : undefined;

export async function loadStatuses(): Promise<StatusTable> {
  const all = (await loadCatalog()).libraries.flatMap((library) =>
    library.statuses
      .map(({ name, code, fatal, advice, before }) => {
        return { name, code, fatal: fatal === true, advice, retired: before !== undefined, library };
      })
      .sort((left, right) => Number(left.retired) - Number(right.retired)),
  );
  const byName = new Map<string, Status[]>();
  const byCode = new Map<number, Status[]>();
  const named = (name: string) => byName.get(name.toLowerCase()) ?? [];
  const numbered = (code: number) => byCode.get(code) ?? [];
  for (const status of all) {
    byName.set(status.name.toLowerCase(), [...named(status.name), status]);
    byCode.set(status.code, [...numbered(status.code), status]);
  }
  return { all, named, numbered, has: (word) => named(word).length + numbered(parseNumber(word) ?? NaN).length > 0 };
}
