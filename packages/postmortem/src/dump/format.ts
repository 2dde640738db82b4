// What a dump says, in the form that `cuguard run --json` stores. Null stands for what the dump does not give.
import * as z from 'zod/mini';
import { blamedBufferSchema } from '../fence/format.ts';
import { launchSchema } from '../host/format.ts';
import { text, triple, whole } from '../schemas.ts';

const frameSchema = z.object({
  function: text,
  /** Whether it is inlined in the next frame, and not called by it. */
  inlined: z.boolean(),
  file: z.nullable(text),
  line: z.nullable(whole),
  source: z.nullable(text),
  /** More than 1 in a recursion. */
  times: whole,
});

const assertionSchema = z.object({ condition: text, file: text, line: whole, function: text });

export const stopSchema = z.object({
  kind: text,
  code: z.nullable(whole),
  kernel: z.nullable(text),
  symbol: z.nullable(text),
  frames: z.array(frameSchema),
  /** The assertion that failed here, or those that may have. They come from the process, and not from its dump. */
  assertions: z._default(z.array(assertionSchema), []),
  block: z.nullable(triple),
  /** The first and the last that it can have been. */
  threads: z.nullable(z.tuple([triple, triple])),
  warps: whole,
  grid_shape: z.nullable(triple),
  block_shape: z.nullable(triple),
  device: whole,
  gpu: text,
  launches: z.array(launchSchema),
  /** Under a fence: the buffer that it stepped outside, or else those that its launch was given. */
  buffers: z._default(z.array(blamedBufferSchema), []),
});

export type Triple = z.infer<typeof triple>;
export type Assertion = z.infer<typeof assertionSchema>;
export type Frame = z.infer<typeof frameSchema>;
/** A place at which warps have faulted, or were running. */
export type Stop = z.infer<typeof stopSchema>;
