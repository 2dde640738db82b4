// Version 1 of what `cuguard run --json` writes.
import * as z from 'zod/mini';
import { stopSchema } from '../dump/format.ts';
import { fenceSchema } from '../fence/format.ts';
import { placeSchema } from '../host/format.ts';
import { processIdentity, triple } from '../schemas.ts';

export const RUN_FORMAT = { format: 'cuguard-run', version: 1 } as const;

const processSchema = z.extend(processIdentity, {
  /** Where its dump was kept. */
  dump: z.nullable(z.string()),
  /** What is known in place of a dump that is missing or cannot be read. */
  problem: z.nullable(z.string()),
  /** What one of cuguard's guards recorded, as in a report file. */
  guard: z.nullable(z.object({ message: z.string(), facts: z.record(z.string(), z.string()) })),
  stops: z.array(stopSchema),
});

/** A launch or a call that failed, with all those that failed in the same way at the same place. */
const failedCallSchema = z.object({
  /** The driver's function, and its status. */
  call: z.string(),
  status: z.string(),
  code: z.int(),
  count: z.int(),
  tolerated: z.boolean(),
  kernel: z.nullable(z.string()),
  /** The limit that it broke, or else the driver's reason. */
  cause: z.nullable(z.string()),
  advice: z.nullable(z.string()),
  /** These four are those of the first. */
  grid_shape: z.nullable(triple),
  block_shape: z.nullable(triple),
  shared_bytes: z.nullable(z.int()),
  arguments: z.nullable(z.string()),
  place: placeSchema,
  processes: z.array(processIdentity),
});

export const runSchema = z.object({
  format: z.literal(RUN_FORMAT.format),
  version: z.literal(RUN_FORMAT.version, `must be ${RUN_FORMAT.version}`),
  command: z.array(z.string()),
  exit_code: z.nullable(z.int()),
  signal: z.nullable(z.string()),
  /** The limit in seconds, if the command passed it. */
  timeout_seconds: z.nullable(z.number()),
  /** Those that faulted or were dumped, earliest first. */
  processes: z.array(processSchema),
  failures: z._default(z.array(failedCallSchema), []),
  fence: z._default(z.nullable(fenceSchema), null),
  sanitizer: z.nullable(z.object({ tool: z.string(), errors: z.int(), log: z.string() })),
  warnings: z.array(z.string()),
});

export type DumpedProcess = z.infer<typeof processSchema>;
export type FailedCall = z.infer<typeof failedCallSchema>;
export type RunReport = z.infer<typeof runSchema>;
