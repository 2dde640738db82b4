import path from 'node:path';
import { describeFile } from '@cuguard/core';
import { shortName } from '../dump/names.ts';
import type { ProcessIdentity } from '../schemas.ts';
import { excerpt, firstLines, labelled, shapeOf, sourceLineOf } from '../wording.ts';
import type { HostFrame, Launch, Place } from './format.ts';

const MOST_CALLERS = 6;
const MOST_LAUNCHES = 32;
const MOST_PROCESSES = 8;

function where(
  { file, line, function: name }: Pick<HostFrame, 'file' | 'line' | 'function'>,
  withName: boolean,
): string {
  const at = file === null || line === null ? 'an unknown line' : `${describeFile(file)}:${line}`;
  return name && name !== '<module>' && (withName || line === null) ? `${at}, in ${shortName(name)}` : at;
}

/** Such as "at a.cu:3". */
export const atPlace = (place: Place) => `${place.inferred ? 'after' : 'at'} ${where(place, false)}`;

/** The first line of a place. `details` go after its file and line. */
function leadLine(label: string, place: Place, details: (string | false | null)[], suffix: string): string {
  const module = place.function === null && place.file === null && place.stack.findLast(({ own }) => own)?.module;
  const at = `${place.inferred ? 'after ' : ''}${where(place, false)}`;
  return labelled(label, at, module && `of ${path.basename(module)}`, ...details) + suffix;
}

/** Its source, and the user's own frames that led to it. */
export function sourceAndCallers({ file, line, source, stack }: Place): string[] {
  const own = stack.filter((frame) => frame.own && frame.line !== null);
  const callers = own.slice(own.findIndex((frame) => frame.file === file && frame.line === line) + 1);
  return [
    ...sourceLineOf(source),
    ...firstLines(callers, MOST_CALLERS, (frame) => labelled('from', where(frame, true))),
  ];
}

function hintsFor(places: Place[]): string[] {
  const lacksLine = places.some(({ line, stack }) => line === null && stack.some(({ own }) => own));
  return [
    places.some(({ inferred }) => inferred) &&
      'That thread runs no Python, as in a backward pass. The line is the last to launch anything before it.',
    places.some(({ optimised }) => optimised) &&
      'The host code is optimised, so a similar call nearby may have been given this line. Build it with -O0 to be sure.',
    lacksLine && "For the host's line, compile with -g, and keep the program and addr2line at hand.",
  ].filter((hint) => hint !== false);
}

export const placeLines = (label: string, place: Place) => [
  leadLine(label, place, [], ''),
  ...sourceAndCallers(place),
  ...hintsFor([place]),
];

function linesOf(launch: Launch, isAlone: boolean): string[] {
  const { grid_shape: grid, block_shape: block, stream, arguments: values, label, replay } = launch;
  const details = [
    grid && `grid ${shapeOf(grid)}`,
    block && `block ${shapeOf(block)}`,
    !replay && stream,
    values && `with ${values}`,
  ];
  const first = leadLine(replay ? 'captured' : 'launched', launch, details, ` (${label})`);
  return [first, ...(isAlone ? sourceAndCallers(launch) : sourceLineOf(launch.source))];
}

/** The nodes of a graph come first, and then the line that replayed them. */
export function launchLines(launches: Launch[]): string[] {
  const shown = launches.slice(0, MOST_LAUNCHES);
  const replayKey = (launch?: Launch) => JSON.stringify([launch?.replay?.file, launch?.replay?.line, launch?.stream]);
  const lines = shown.flatMap((launch, index) => {
    const { replay, stream } = launch;
    const endsReplay = replay && replayKey(launch) !== replayKey(shown[index + 1]);
    const more = replay && (replay.label === 'confirmed' ? sourceAndCallers(replay) : sourceLineOf(replay.source));
    const after = endsReplay ? [leadLine('replayed', replay, [stream], ` (${replay.label})`), ...(more ?? [])] : [];
    return [...linesOf(launch, launches.length === 1), ...after];
  });
  const rest = launches.length - shown.length;
  return [
    ...lines,
    ...(rest > 0 ? [`and ${rest} more, which --json lists`] : []),
    ...hintsFor(shown.flatMap((launch) => [launch, ...(launch.replay ? [launch.replay] : [])])),
  ];
}

function processLine({ pid, rank, host, dump }: ProcessIdentity & { dump?: string | null }): string {
  const parts = [
    pid,
    rank !== null && `rank ${rank} on ${excerpt(host ?? '')}`,
    dump && `dump in ${describeFile(dump)}`,
  ];
  return `process   ${parts.filter(Boolean).join(', ')}`;
}

export const processLines = (processes: Parameters<typeof processLine>[0][]) =>
  firstLines(processes, MOST_PROCESSES, processLine);
