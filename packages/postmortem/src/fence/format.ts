// What `cuguard run --fence` adds to the JSON report.
import * as z from 'zod/mini';
import { placeSchema } from '../host/format.ts';
import { processIdentity, text, whole } from '../schemas.ts';

const FENCE_MODES = ['aligned', 'exact', 'start'] as const;

const bufferSchema = z.object({
  size: whole,
  /** The name of the pool, if this is a block that it divides among arrays. */
  pool: z.nullable(text),
  allocated: placeSchema,
  freed: z.nullable(placeSchema),
});

/** How a kernel missed it. The distance is in bytes, and is the least that it can have been. */
const accessSchema = z.object({
  kind: z.enum(['past_end', 'before_start', 'after_free', 'wrapped']),
  distance: z.int(),
});

/** It is `freed` only if that came before the launch. Without an `access`, it is merely one that the launch was given. */
export const blamedBufferSchema = z.extend(bufferSchema, { access: z.nullable(accessSchema) });

/** Writes that the pattern showed. The first and last changed bytes are counted from the buffer's start. */
const damageSchema = z.object({
  buffer: bufferSchema,
  /** A freed one that held the same bytes before, and whose stale pointer may be to blame instead. */
  earlier: z.nullable(bufferSchema),
  after_free: z.boolean(),
  first: z.int(),
  last: z.int(),
  processes: z.array(processIdentity),
});

export const fenceSchema = z.object({
  mode: z.enum(FENCE_MODES),
  damage: z.array(damageSchema),
  /** Those that are 0 are left out. */
  totals: z.record(text, z.object({ count: whole, bytes: whole })),
});

export type FenceMode = (typeof FENCE_MODES)[number];
export type FencedBuffer = z.infer<typeof bufferSchema>;
export type Access = z.infer<typeof accessSchema>;
export type BlamedBuffer = z.infer<typeof blamedBufferSchema>;
export type Damage = z.infer<typeof damageSchema>;
export type Fence = z.infer<typeof fenceSchema>;
