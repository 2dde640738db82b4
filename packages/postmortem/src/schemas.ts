// What the stored formats have in common.
import * as z from 'zod/mini';

export const whole = z.int('must be a whole number');
export const text = z.string('must be a string');
export const triple = z.tuple([whole, whole, whole]);

export const processIdentity = z.object({ pid: z.int(), host: z.nullable(z.string()), rank: z.nullable(z.int()) });
export type ProcessIdentity = z.infer<typeof processIdentity>;
