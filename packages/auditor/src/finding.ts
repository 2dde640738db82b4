import { InputError, UnreadableFile } from '@cuguard/core';

/** Something that is wrong at one place in a file. A rule makes a finding of it. */
export interface Problem {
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
  /** The rules that comments turn off there. An empty list stands for every rule. */
  suppressions: string[][];
}

export interface Finding extends Problem {
  rule: string;
  level: 'error' | 'warning';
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
