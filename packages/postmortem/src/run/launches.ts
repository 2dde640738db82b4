// Finds, in a process's record of its launches, those that can be the one in its dump.
import type { Launch, Stop } from '../dump/format.ts';

const MOST_LAUNCHES = 5;

type Facts = Partial<Record<string, string>>;

function suspectsIn(facts: Facts): Facts[] {
  const suspects = new Map<string, Facts>();
  for (const [key, value] of Object.entries(facts)) {
    const [, index, part] = /^suspect\.(\d+)\.(\w+)$/.exec(key) ?? [];
    if (index && part) suspects.set(index, { ...suspects.get(index), [part]: value });
  }
  return [...suspects.values()];
}

/** A chevron launch has the name as it was written, perhaps without its namespace and template arguments. */
const stemOf = (name: string) => name.replace(/<.*/s, '').split('::').at(-1)?.trim();

/** Each is only a candidate, since the same kernel may also have been launched where cuguard does not see. */
export function launchesOf({ kernel, grid_shape: grid, block_shape: block, device }: Stop, facts: Facts): Launch[] {
  if (!kernel) return [];
  const shape = grid && block && [...grid, ...block].join(',');
  const namesakes = suspectsIn(facts).filter(
    (each) =>
      each.file &&
      stemOf(each.kernel ?? '') === stemOf(kernel) &&
      // A grid that is still in the dump has not finished, but one that is not may have been waited for.
      (!shape || ((each.shape ?? shape) === shape && (each.label !== 'finished' || each.position))),
  );
  const onDevice = namesakes.filter((each) => each.device === String(device));
  const launches = (onDevice.length > 0 ? onDevice : namesakes)
    .sort((left, right) => Number(right.number ?? 0) - Number(left.number ?? 0))
    .map(({ file = '', line, label, arguments: values }) => ({
      file,
      line: Number(line),
      label: label === 'running' || label === 'confirmed' ? label : 'candidate',
      arguments: values ?? null,
    }));
  const marked = launches.filter(({ label }) => label !== 'candidate');
  return (marked.length > 0 ? marked : launches).slice(0, MOST_LAUNCHES);
}
