// Finds the buffer that a faulting kernel missed. One is named only if the access's address leads to it. Otherwise the
// answer is every buffer that the launch had a pointer to.
import { u64 } from '../dump/bytes.ts';
import type { FoundStop } from '../dump/stops.ts';
import { Places, type SavedCall } from '../host/places.ts';
import type { LaunchRecord, Moment, SavedBuffer, Work } from '../run/record.ts';
import { findSuspects } from '../run/suspects.ts';
import type { Access, BlamedBuffer } from './format.ts';
import { POOLS } from './pools.ts';

const MOST_BUFFERS = 32;
/** Further from a buffer than this, an address may as well have come from its neighbour. */
const NEAR = 2 ** 16;
/** An index that wraps is wrong by this times the size of an element. */
const WRAP = 2 ** 32;
const LARGEST_ELEMENT = 16;

/** A buffer as a launch saw it. */
interface Seen {
  buffer: SavedBuffer;
  isFreed: boolean;
  access?: Access;
}

const isWithin = (address: number, { address: start, size }: SavedBuffer, margin: number) =>
  address >= start - margin && address <= start + size + margin;

/** Addresses are used again, so of these buffers it is the last that had been allocated by then. */
function seenAt(buffers: SavedBuffer[], time: number): Seen[] {
  const earlier = buffers.filter(({ allocated }) => allocated.time < time);
  const [buffer] = earlier.sort((left, right) => right.serial - left.serial);
  return buffer ? [{ buffer, isFreed: buffer.freed !== undefined && buffer.freed.time < time }] : [];
}

/** A pointer may be a parameter, or a field of one. */
function wordsIn(bytes: Buffer): number[] {
  return Array.from({ length: bytes.length >> 3 }, (_, index) => u64(bytes, 8 * index));
}

const wordsOf = ({ parameters }: Work) =>
  parameters.flatMap(([offset, bytes]) => wordsIn(Buffer.from(bytes, 'hex').subarray(-offset & 7)));

function givenBuffers(buffers: SavedBuffer[], launches: { words: number[]; time: number }[]): Seen[] {
  const around = new Map<number, SavedBuffer[]>();
  return launches.flatMap(({ words, time }) =>
    words.flatMap((word) => {
      if (word < WRAP) return [];
      const known = around.get(word) ?? buffers.filter((buffer) => isWithin(word, buffer, 0));
      around.set(word, known);
      // A pointer to the end of one buffer may be the start of the next.
      const inside = known.filter(({ address, size }) => word < address + size);
      return seenAt(inside.length > 0 ? inside : known, time);
    }),
  );
}

/** Undefined for a valid access. */
function accessTo({ buffer, isFreed }: Seen, address: number): Access | undefined {
  if (isFreed) return { kind: 'after_free', distance: 0 };
  if (address < buffer.address) return { kind: 'before_start', distance: buffer.address - address };
  const distance = address - buffer.address - buffer.size;
  return distance >= 0 ? { kind: 'past_end', distance } : undefined;
}

function wrappedAccesses(given: Seen[], address: number): Seen[] {
  return given.flatMap((seen) => {
    const { address: start, size } = seen.buffer;
    const turns = Math.round((address - start - size / 2) / WRAP);
    const isWrap =
      turns !== 0 && Math.abs(turns) <= LARGEST_ELEMENT && isWithin(address - turns * WRAP, seen.buffer, NEAR);
    return isWrap ? { ...seen, access: { kind: 'wrapped', distance: turns * WRAP } } : [];
  });
}

/** Undefined unless all the bad addresses that lead to a buffer lead to the same one, in the same way. */
function missedBuffer(buffers: SavedBuffer[], given: Seen[], addresses: number[], time: number): Seen | undefined {
  const misses = addresses.flatMap((address) => {
    const nearby = buffers.filter((buffer) => isWithin(address, buffer, NEAR));
    const holders = nearby.filter(({ address: start, size }) => address >= start && address < start + size);
    if (seenAt(holders, time).some(({ isFreed }) => !isFreed)) return [];
    const [seen] = seenAt(nearby, time);
    const access = seen && accessTo(seen, address);
    return seen && access ? { ...seen, access } : wrappedAccesses(given, address);
  });
  const [nearest] = misses.sort((left, right) => (left.access?.distance ?? 0) - (right.access?.distance ?? 0));
  const agrees = ({ buffer, access }: Seen) => buffer === nearest?.buffer && access?.kind === nearest.access?.kind;
  return misses.every(agrees) ? nearest : undefined;
}

/** Those of one size from the same lines are one answer. Freed ones come first. */
function distinct(given: Seen[]): Seen[] {
  const keyOf = ({ buffer: { size, allocated, freed }, isFreed }: Seen) =>
    String([size, allocated.site, allocated.cause, isFreed && freed?.site]);
  const all = [...new Map(given.map((seen) => [keyOf(seen), seen])).values()];
  return all.sort((left, right) => Number(right.isFreed) - Number(left.isFreed)).slice(0, MOST_BUFFERS);
}

export function buffersOf(record: LaunchRecord, found: FoundStop): BlamedBuffer[] {
  const { buffers, sites } = record;
  if (buffers.length === 0 || !['illegal_address', 'misaligned_address'].includes(found.stop.kind)) return [];
  const { suspects } = findSuspects(record, found);
  const dumped = found.parameters && wordsIn(found.parameters);
  const launches = suspects.map(({ queued, work }) => ({ words: dumped ?? wordsOf(work), time: queued.time }));
  const given = givenBuffers(buffers, launches.length > 0 ? launches : [{ words: dumped ?? [], time: Infinity }]);

  // Launches that cannot be told apart may have seen different buffers at an address, and then none is named.
  const times = launches.length > 0 ? [launches[0]?.time, launches.at(-1)?.time] : [Infinity];
  const addresses = found.stop.kind === 'illegal_address' ? found.addresses : [];
  const misses = times.map((time = Infinity) => missedBuffer(buffers, given, addresses, time));
  const named = distinct(misses.filter((miss) => miss !== undefined));
  const chosen = misses[0] && named.length === 1 ? named : distinct(given);

  const callOf = (moment: Moment): SavedCall => ({
    frames: sites.get(moment.site) ?? [],
    cause: sites.get(moment.cause) ?? [],
    kernel: null,
  });
  const places = new Places(
    chosen.flatMap(({ buffer: { allocated, freed } }) => [allocated, freed ?? allocated].map(callOf)),
  );
  return chosen.map(({ buffer: { size, owner, allocated, freed }, isFreed, access }) => ({
    size,
    pool: POOLS[owner]?.name ?? null,
    allocated: places.placeOf(callOf(allocated)),
    freed: isFreed && freed ? places.placeOf(callOf(freed)) : null,
    access: access ?? null,
  }));
}
