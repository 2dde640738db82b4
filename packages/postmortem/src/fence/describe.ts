import { atPlace, processLines, sourceAndCallers } from '../host/describe.ts';
import { firstLines, grouped, groupedCount, labelled, section, sourceLineOf } from '../wording.ts';
import type { Access, BlamedBuffer, Damage, FenceMode, FencedBuffer } from './format.ts';

const MOST_BUFFERS = 8;

function accessWords({ kind, distance }: Access): string {
  if (kind === 'after_free') return 'the access came after it was freed';
  if (kind === 'wrapped')
    return `the access is off by ${Math.abs(distance) / 2 ** 30} GiB, as when an index wraps at 32 bits`;
  return `the access is ${kind === 'past_end' ? 'past its end' : 'before its start'}`;
}

function linesOf(label: string, { size, pool, allocated, freed }: FencedBuffer, suffix: string, isAlone: boolean) {
  const more = (place: FencedBuffer['allocated']) => (isAlone ? sourceAndCallers(place) : sourceLineOf(place.source));
  return [
    labelled(
      label,
      groupedCount(size, 'byte'),
      pool && `a block of ${pool}'s pool`,
      `allocated ${atPlace(allocated)}`,
    ) + suffix,
    ...more(allocated),
    ...(freed ? [labelled('freed', atPlace(freed).replace(/^at /, '')), ...more(freed)] : []),
  ];
}

/** For the report of a fault. */
export function bufferLines(buffers: BlamedBuffer[]): string[] {
  const [first] = buffers;
  if (first?.access) return linesOf('buffer', first, `; ${accessWords(first.access)}`, true);
  return firstLines(buffers, MOST_BUFFERS, (each) =>
    linesOf('given', each, each.freed ? ', and freed before the launch' : '', buffers.length === 1).join('\n  '),
  );
}

function adviceFor({ after_free: isAfterFree, first, last, buffer }: Damage, mode: FenceMode): string {
  if (isAfterFree) return 'Its pages were still mapped, so the write did not fault, and its kernel is not known.';
  const modes = [first < 0 && mode !== 'start' && 'start', last >= buffer.size && mode !== 'exact' && 'exact'];
  const flags = modes.filter(Boolean).map((each) => `--fence=${String(each)}`);
  const rerun = flags.length > 0 ? ` For its kernel and line, run again with ${flags.join(' or ')}.` : '';
  return `The write stayed in mapped memory, so it did not fault.${rerun}`;
}

export function describeDamage(damage: Damage, mode: FenceMode): string {
  const { buffer, earlier, after_free: isAfterFree, first, last, processes } = damage;
  const sides = [first < 0 && 'before the start', last >= buffer.size && 'past the end'].filter(Boolean).join(' and ');
  const where = isAfterFree ? 'to a buffer after it was freed' : `${sides} of a buffer`;
  const range = first === last ? `byte ${grouped(first)}` : `between bytes ${grouped(first)} and ${grouped(last)}`;
  return section(`cuguard: something wrote ${where}`, [
    labelled('changed', range, "counted from the buffer's start"),
    ...linesOf('buffer', isAfterFree ? buffer : { ...buffer, freed: null }, '', true),
    ...(earlier ? linesOf('earlier', earlier, '', false) : []),
    ...processLines(processes),
    ...(earlier ? ['The earlier buffer had the same bytes, so a stale pointer to it may be to blame instead.'] : []),
    adviceFor(damage, mode),
  ]);
}
