// Reads the record of launches that the preloaded library saves beside a dump. Each line is a JSON object, and the
// functions in packages/preload/native whose names start with put_ write them.
import { readText } from '@cuguard/core';
import type { Assertion, Triple } from '../dump/format.ts';
import type { SavedFrame } from '../host/places.ts';
import { LARGEST_RECORD_MEBIBYTES } from '../limits.ts';
import { parseJson } from '../report/parse.ts';

/** A launch, or a graph's node. The shape and the parameters are missing where they are not known. */
export interface Work {
  /** Its symbol. Null for a replay. */
  kernel: string | null;
  site: number;
  cause: number;
  shape: { grid: Triple; block: Triple } | null;
  /** The offset of each, and its bytes in hexadecimal. */
  parameters: [number, string][];
}

export interface Queued extends Work {
  /** How many marks the stream had been given before it. */
  segment: number;
  /** By a count of all launches. */
  time: number;
  /** 0 if it stands for launches of several threads. */
  thread: number;
  graph: number;
}

export interface Stream {
  id: number;
  name: string | null;
  /** The last mark that the GPU wrote, which is the number of the segment that it had reached. */
  mark: number;
  /** The latest time that a wait has covered. */
  waited: number;
  /** False if its earliest launches have been overwritten. */
  is_whole: boolean;
  /** Earliest first. */
  launches: Queued[];
}

export interface Graph {
  /** False if it may run other kernels too. */
  is_whole: boolean;
  nodes: Work[];
}

/** A call that allocated or freed. */
export interface Moment {
  /** How many launches had been queued by then. */
  time: number;
  site: number;
  cause: number;
}

/** An allocation under the fence. */
export interface SavedBuffer {
  serial: number;
  address: number;
  size: number;
  owner: string;
  allocated: Moment;
  freed?: Moment;
}

export interface LaunchRecord {
  streams: Map<number, Stream>;
  graphs: Map<number, Graph>;
  sites: Map<number, SavedFrame[]>;
  assertions: Assertion[];
  buffers: SavedBuffer[];
  /** False if it is cut off, or a kernel may have run that is not in it. */
  isWhole: boolean;
}

type Line =
  | ({ is: 'stream' } & Omit<Stream, 'launches'>)
  | ({ is: 'launch'; stream: number } & Queued)
  | { is: 'graph'; id: number; is_whole: boolean }
  | ({ is: 'node'; graph: number } & Work)
  | { is: 'site'; id: number; frames: SavedFrame[] }
  | ({ is: 'assertion' } & Assertion)
  | ({ is: 'buffer' } & SavedBuffer)
  | { is: 'end'; has_unseen_launches: boolean };

/** A process may be killed as it writes, so a line that is not whole is left out. */
export const jsonLinesOf = (file: string): object[] =>
  readText(file, LARGEST_RECORD_MEBIBYTES)
    .split('\n')
    .flatMap((line) => parseJson(line) ?? []);

export function readRecord(file: string): LaunchRecord {
  const record: LaunchRecord = {
    streams: new Map(),
    graphs: new Map(),
    sites: new Map(),
    assertions: [],
    buffers: [],
    isWhole: false,
  };
  for (const line of jsonLinesOf(file) as Line[]) {
    if (line.is === 'stream') record.streams.set(line.id, { ...line, launches: [] });
    if (line.is === 'launch') record.streams.get(line.stream)?.launches.push(line);
    if (line.is === 'graph') record.graphs.set(line.id, { is_whole: line.is_whole, nodes: [] });
    if (line.is === 'node') record.graphs.get(line.graph)?.nodes.push(line);
    if (line.is === 'site') record.sites.set(line.id, line.frames);
    if (line.is === 'assertion')
      record.assertions.push({ condition: line.condition, file: line.file, line: line.line, function: line.function });
    if (line.is === 'buffer') record.buffers.push(line);
    if (line.is === 'end') record.isWhole = !line.has_unseen_launches;
  }
  return record;
}
