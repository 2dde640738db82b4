// Reads the writes that the fence's pattern has shown.
import { Places, type SavedCall } from '../host/places.ts';
import { jsonLinesOf } from '../run/record.ts';
import type { ProcessIdentity } from '../schemas.ts';
import type { Damage, FencedBuffer } from './format.ts';
import { POOLS } from './pools.ts';

interface SavedBuffer {
  serial: number;
  address: number;
  size: number;
  owner: string;
  allocated: Omit<SavedCall, 'kernel'>;
  freed?: Omit<SavedCall, 'kernel'>;
}

/** A line of a process's file, as packages/preload/native/fence/report.c writes it. */
interface Saved {
  is_after_free: boolean;
  /** The addresses of the first and last bytes that were changed. */
  first: number;
  last: number;
  process: ProcessIdentity;
  buffer: SavedBuffer;
  /** The one that had the same pages before it. */
  earlier?: SavedBuffer;
}

/** A later line for the same buffer replaces an earlier one. Serial numbers start again after an exec. */
function latestIn(file: string): Saved[] {
  const keyOf = ({ buffer: { serial, address }, is_after_free: isAfterFree }: Saved) =>
    String([serial, address, isAfterFree]);
  return [...new Map((jsonLinesOf(file) as Saved[]).map((each) => [keyOf(each), each])).values()];
}

const callOf = (call: SavedBuffer['allocated']) => ({ ...call, kernel: null });

/** Damage of one kind to the buffers from one line is given once, over all the files. */
export function examineDamage(files: string[]): Damage[] {
  const saved = files.flatMap(latestIn).sort((left, right) => left.buffer.serial - right.buffer.serial);
  const buffers = saved.flatMap(({ buffer, earlier }) => [buffer, earlier ?? buffer]);
  const places = new Places(buffers.flatMap(({ allocated, freed }) => [allocated, freed ?? allocated].map(callOf)));
  const describe = ({ size, owner, allocated, freed }: SavedBuffer): FencedBuffer => ({
    size,
    pool: POOLS[owner]?.name ?? null,
    allocated: places.placeOf(callOf(allocated)),
    freed: freed ? places.placeOf(callOf(freed)) : null,
  });
  const groups = new Map<string, Damage>();
  for (const { is_after_free: isAfterFree, first, last, process, earlier, ...each } of saved) {
    const buffer = describe(each.buffer);
    const key = JSON.stringify([
      isAfterFree,
      buffer.allocated.stack.filter(({ own }) => own),
      buffer.allocated.line ?? buffer.size,
    ]);
    const group = groups.get(key) ?? {
      buffer,
      earlier: earlier && first >= earlier.address && last < earlier.address + earlier.size ? describe(earlier) : null,
      after_free: isAfterFree,
      first: first - each.buffer.address,
      last: last - each.buffer.address,
      processes: [],
    };
    const { pid, host, rank } = process;
    if (!group.processes.some((known) => known.pid === pid)) group.processes.push({ pid, host, rank });
    groups.set(key, group);
  }
  return [...groups.values()];
}
