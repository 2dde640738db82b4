// Version 1 of what `cuguard run --json` writes.
import * as z from 'zod/mini';
import { stopSchema } from '../dump/format.ts';

export const RUN_FORMAT = { format: 'cuguard-run', version: 1 } as const;

const processSchema = z.object({
  pid: z.int(),
  host: z.nullable(z.string()),
  rank: z.nullable(z.int()),
  /** Where its dump was kept. */
  dump: z.nullable(z.string()),
  /** What is known in place of a dump that is missing or cannot be read. */
  problem: z.nullable(z.string()),
  /** What one of cuguard's guards recorded, as in a report file. */
  guard: z.nullable(z.object({ message: z.string(), facts: z.record(z.string(), z.string()) })),
  stops: z.array(stopSchema),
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
  sanitizer: z.nullable(z.object({ tool: z.string(), errors: z.int(), log: z.string() })),
  warnings: z.array(z.string()),
});

export type DumpedProcess = z.infer<typeof processSchema>;
export type RunReport = z.infer<typeof runSchema>;
