// The closing lines of a run under the fence: how much it covered, and what it did not.
import { groupedCount, labelled, section } from '../wording.ts';
import type { Fence } from './format.ts';
import { POOLS } from './pools.ts';

type Total = Fence['totals'][string];

/** Why memory was left as it is, by the name that the preloaded library counts it under. */
const REASONS = {
  capacity: "beyond the GPU's capacity for fences",
  network: 'made by a communication library, which may share or register them',
  special_pool: "from a memory pool that can be shared, has a limit or is in the host's memory",
  graph: 'made while a graph was being captured',
  managed: 'of managed memory',
  own_mapping: 'that the program mapped itself',
  unsupported: 'on a device or driver where the fence could not start',
};

function sizeOf(bytes: number): string {
  const power = Math.min(Math.floor(Math.log2(bytes) / 10), 4);
  return power < 1 ? `${bytes} bytes` : `${(bytes / 1024 ** power).toFixed(1)} ${'KMGT'.charAt(power - 1)}iB`;
}

const allocations = ({ count, bytes }: Total) => `${groupedCount(count, 'allocation')} (${sizeOf(bytes)})`;

function freesLine({ unmapped, poisoned }: Fence['totals']): string | undefined {
  if (!poisoned) return undefined;
  const all = (unmapped?.count ?? 0) + poisoned.count;
  const share = Math.floor((1000 * (unmapped?.count ?? 0)) / all) / 10;
  return labelled(
    'freed',
    `${share}% of ${groupedCount(all, 'buffer')} were unmapped, and the rest poisoned to save time`,
  );
}

function alignmentAdvice({ mode, totals }: Fence, isMisaligned: boolean): string | false {
  const alignment = mode === 'exact' ? 'only for its elements' : 'to only 16 bytes';
  const others = mode === 'exact' && !totals.texture ? '--fence keeps 16 bytes, and --fence=start' : '--fence=start';
  const failure = totals.texture ? 'A texture could not be created' : 'The misaligned access may be no bug';
  const applies = mode !== 'start' && (isMisaligned || totals.texture !== undefined);
  return applies && `${failure}: this fence aligns a buffer ${alignment}. ${others} keeps CUDA's own alignment.`;
}

/** `isMisaligned` says whether a kernel faulted on a misaligned address. */
export function summariseFence(fence: Fence, isMisaligned: boolean): string {
  const { totals } = fence;
  const { fenced, on_host: onHost, crowded } = totals;
  const left = Object.entries(REASONS).map(
    ([name, reason]) => totals[name] && labelled('unfenced', `${allocations(totals[name])} ${reason}`),
  );
  const pools = Object.entries(totals).map(([key, { bytes }]) => {
    const pool = POOLS[key];
    const words = pool && `the fence cannot see inside ${sizeOf(bytes)} of ${pool.name}'s pool. ${pool.advice ?? ''}`;
    return words && labelled('pool', words.trimEnd());
  });
  const lines = [
    freesLine(totals),
    ...left,
    ...pools,
    onHost && labelled('moved', `${sizeOf(onHost.bytes)} to the host's memory, which is slow, since the GPU was full`),
    crowded && `An allocation ran out of memory while the fence's slack took ${sizeOf(crowded.bytes)}.`,
    alignmentAdvice(fence, isMisaligned),
  ];
  const allUnmapped = totals.unmapped && !totals.poisoned ? ', and unmapped each one that was freed' : '';
  return section(
    `cuguard: fenced ${fenced ? allocations(fenced) : 'no allocation'}${allUnmapped}`,
    lines.filter((line) => typeof line === 'string'),
  );
}
