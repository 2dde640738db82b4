import { InputError, UnreadableFile } from '@cuguard/core';

export const RULES = {
  'unchecked-call': { level: 'error', summary: 'The status of a CUDA call is lost.' },
  'unchecked-launch': { level: 'error', summary: 'Nothing checks whether a kernel launch was refused.' },
  'broken-check': {
    level: 'error',
    summary: 'A check drops the status, repeats the call, or is only in debug builds.',
  },
  'unguarded-index': { level: 'warning', summary: 'A global thread index is used on a pointer with no bound.' },
  'divergent-barrier': { level: 'warning', summary: 'Only some threads of a block reach a barrier.' },
  'swapped-launch-config': { level: 'warning', summary: 'A launch gives the block where the grid belongs.' },
  'sync-in-capture': { level: 'warning', summary: 'A call that a stream capture forbids is made during one.' },
} as const;

export type Rule = keyof typeof RULES;

export const isRule = (name: string): name is Rule => Object.hasOwn(RULES, name);

export interface Finding {
  rule: Rule;
  /** Absolute. */
  file: string;
  line: number;
  /** From 1, in UTF-16 code units. */
  column: number;
  message: string;
  /** Its line, or a part of a long one, and where in that it is. */
  excerpt: { text: string; from: number; to: number };
  /** What it is about, whatever its place and spacing. */
  code: string;
  /** The function or macro that it is in, or nothing. */
  within: string;
  suppressed: boolean;
  /** Whether the planned edits mend it. */
  isFixed?: boolean;
  /** Why --fix has left it alone. */
  declined?: string;
}

/** Something to say of a place that is no finding, such as why it could not be read. */
export interface Remark {
  file: string;
  line: number;
  reason: string;
}

/** Why a whole file was refused. Any other error is thrown again. */
export function refusalOf(file: string, error: unknown): Remark {
  if (!(error instanceof InputError)) throw error;
  return { file, line: 1, reason: error instanceof UnreadableFile ? error.reason : error.message };
}

/** A copy that does not keep alive the whole file that it was cut from. */
export function detach(text: string): string {
  return Buffer.from(text, 'utf16le').toString('utf16le');
}
