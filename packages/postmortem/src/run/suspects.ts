// Finds the launches in a record that can be the one in the dump. A launch is ruled out only by evidence.
import type { FoundStop } from '../dump/stops.ts';
import type { LaunchRecord, Queued, Stream, Work } from './record.ts';

export interface Suspect {
  stream: Stream;
  /** The launch, or the replay of a graph. */
  queued: Queued;
  /** The same launch, or the graph's node. */
  work: Work;
}

export interface Suspects {
  /** Latest first. */
  suspects: Suspect[];
  /** Whether the guilty launch must be among them. */
  areAll: boolean;
}

/** No mark gets past a fault, so these are the launches of a stream that can have faulted. */
const sinceMark = ({ launches, mark }: Stream) => launches.filter(({ segment }) => segment === mark);

/** Those that it can have been running. */
const unfinished = (stream: Stream) => sinceMark(stream).filter(({ time }) => time > stream.waited);

/** Those that it can have started. */
const started = ({ launches, mark }: Stream) => launches.filter(({ segment }) => segment <= mark);

/** Whether a launch that has been overwritten can have been running. */
const mayHaveLostOne = ({ is_whole: isWhole, launches, mark }: Stream) =>
  !isWhole && (launches[0]?.segment ?? mark) >= mark;

const hasShape = ({ shape }: Work, { stop }: FoundStop) =>
  !shape || !stop.grid_shape || String([shape.grid, shape.block]) === String([stop.grid_shape, stop.block_shape]);

const hasParameters = (work: Work, { parameters }: FoundStop) =>
  !parameters ||
  work.parameters.every(([offset, bytes]) => parameters.toString('hex', offset, offset + bytes.length / 2) === bytes);

function search(record: LaunchRecord, found: FoundStop, possibleOn: (stream: Stream) => Queued[]): Suspects {
  let areAll = record.isWhole;
  const named = [...record.streams.values()].flatMap((stream) => {
    if (mayHaveLostOne(stream)) areAll = false;
    return possibleOn(stream).flatMap((queued) => {
      const graph = record.graphs.get(queued.graph);
      if (queued.kernel === null && !graph?.is_whole) areAll = false;
      const works = (graph?.nodes ?? [queued]).filter(({ kernel }) => kernel === found.stop.symbol);
      return works.map((work) => ({ stream, queued, work }));
    });
  });
  const alike = named.filter(({ work }) => hasShape(work, found) && hasParameters(work, found));
  const suspects = (alike.length > 0 ? alike : named).sort((left, right) => right.queued.time - left.queued.time);
  return { suspects, areAll: areAll && alike.length > 0 };
}

export function findSuspects(record: LaunchRecord, found: FoundStop): Suspects {
  if (found.stop.symbol === null || found.isFromDevice) return { suspects: [], areAll: false };
  // Without a grid the kernel has ended, and a wait for it may have succeeded before its store faulted.
  const likely = search(record, found, found.stop.grid_shape ? unfinished : sinceMark);
  return likely.suspects.length > 0 ? likely : { ...search(record, found, started), areAll: false };
}
