// Says where a dumped kernel was launched.
import { isDeepStrictEqual } from 'node:util';
import type { FoundStop } from '../dump/stops.ts';
import type { Launch, Place } from '../host/format.ts';
import { Places, type SavedCall } from '../host/places.ts';
import type { LaunchRecord, Work } from './record.ts';
import { type Suspect, findSuspects } from './suspects.ts';

const MOST_LAUNCHES = 256;

/** Launches from one line are one answer, whatever led to that line. */
const keyOf = (place: Place | null) =>
  JSON.stringify(place && [place.file, place.line, place.function, place.inferred]);

/** What all of them have, or null. */
const common = <Value>([first, ...rest]: Value[]) =>
  first !== undefined && rest.every((each) => isDeepStrictEqual(each, first)) ? first : null;

/** The first place, with only the frames that all of them have, up to the first of the user's that differs. */
function commonPlace(first: Place, all: Place[]): Place {
  const ownFrames = all.map(({ stack }) => stack.filter(({ own }) => own));
  const differing = ownFrames[0]?.find((_, index) => !common(ownFrames.map((frames) => frames[index])));
  const stack = differing ? first.stack.slice(0, first.stack.indexOf(differing)) : first.stack;
  const stacks = [...new Set(all)].map((each) => new Set(each.stack.map((frame) => JSON.stringify(frame))));
  return { ...first, stack: stack.filter((frame) => stacks.every((each) => each.has(JSON.stringify(frame)))) };
}

const streamName = ({ stream: { name, id } }: Suspect) => (name ? `${name} stream` : `stream ${id}`);

export function launchesOf(record: LaunchRecord, found: FoundStop): Launch[] {
  const { suspects, areAll } = findSuspects(record, found);
  const calls = new Map<string, SavedCall>();
  const callOf = ({ site, cause, kernel }: Work) => {
    const key = `${site} ${cause} ${kernel === null}`;
    if (!calls.has(key))
      calls.set(key, { frames: record.sites.get(site) ?? [], cause: record.sites.get(cause) ?? [], kernel });
    return key;
  };
  const keyed = suspects.map((each) => ({ ...each, call: callOf(each.work), replay: callOf(each.queued) }));
  const places = new Places([...calls.values()]);
  const placeAt = new Map([...calls].map(([key, call]) => [key, places.placeOf(call)]));

  const groups = new Map<string, (Suspect & { place: Place; replay: Place | null })[]>();
  for (const each of keyed) {
    const place = placeAt.get(each.call);
    const replay = each.work === each.queued ? null : (placeAt.get(each.replay) ?? null);
    const key = keyOf(replay) + keyOf(place ?? null);
    if (!groups.has(key)) groups.set(key, []);
    if (place) groups.get(key)?.push({ ...each, place, replay });
  }

  const members = [...groups.values()].flat();
  const isExact = (place: Place | null) => place && place.line !== null && !place.inferred && !place.optimised;
  const labelOf = (all: (Place | null)[]) =>
    areAll && all.every(isExact) && common(all.map(keyOf)) !== null ? 'confirmed' : 'candidate';
  const label = labelOf(members.map(({ place }) => place));
  const replayLabel = labelOf(members.map(({ replay }) => replay));
  return [...groups.values()].slice(0, MOST_LAUNCHES).flatMap((group): Launch[] => {
    const [first] = group;
    if (!first) return [];
    const replays = group.flatMap(({ replay }) => replay ?? []);
    return [
      {
        ...commonPlace(
          first.place,
          group.map(({ place }) => place),
        ),
        label,
        arguments: null,
        grid_shape: common(group.map(({ work }) => work.shape?.grid)) ?? null,
        block_shape: common(group.map(({ work }) => work.shape?.block)) ?? null,
        stream: common(group.map(streamName)),
        thread: common(group.map(({ queued }) => (queued.thread === 0 ? null : queued.thread))),
        replay: first.replay && { ...commonPlace(first.replay, replays), label: replayLabel },
      },
    ];
  });
}
