// Reads the writes that the fence's pattern has shown.
import { Places, type SavedCall } from '../host/places.ts';
import { jsonLinesOf } from '../run/record.ts';
import type { ProcessIdentity } from '../schemas.ts';
import type { Damage } from './format.ts';
import { POOLS } from './pools.ts';

/** A line of a process's file, as packages/preload/native/fence/report.c writes it. */
interface Saved {
  is_after_free: boolean;
  /** The addresses of the first and last bytes that were changed. */
  first: number;
  last: number;
  process: ProcessIdentity;
  serial: number;
  address: number;
  size: number;
  owner: string;
  allocated: Omit<SavedCall, 'kernel'>;
  freed?: Omit<SavedCall, 'kernel'>;
}

/** A later line for the same buffer replaces an earlier one. */
const latestIn = (file: string) =>
  new Map((jsonLinesOf(file) as Saved[]).map((each) => [`${each.serial} ${each.is_after_free}`, each])).values();

/** Damage of one kind to the buffers from one line is given once, over all the files. */
export function examineDamage(files: string[]): Damage[] {
  const saved = files.flatMap((file) => [...latestIn(file)]).sort((left, right) => left.serial - right.serial);
  const callOf = (call: Saved['allocated']) => ({ ...call, kernel: null });
  const places = new Places(saved.flatMap(({ allocated, freed }) => [allocated, freed ?? allocated].map(callOf)));
  const groups = new Map<string, Damage>();
  for (const { is_after_free: isAfterFree, first, last, process, address, size, owner, ...calls } of saved) {
    const allocated = places.placeOf(callOf(calls.allocated));
    const freed = calls.freed ? places.placeOf(callOf(calls.freed)) : null;
    const key = JSON.stringify([isAfterFree, allocated.stack.filter(({ own }) => own), allocated.line ?? size]);
    const group = groups.get(key) ?? {
      buffer: { size, pool: POOLS[owner]?.name ?? null, allocated, freed },
      after_free: isAfterFree,
      first: first - address,
      last: last - address,
      processes: [],
    };
    const { pid, host, rank } = process;
    if (!group.processes.some((known) => known.pid === pid)) group.processes.push({ pid, host, rank });
    groups.set(key, group);
  }
  return [...groups.values()];
}
