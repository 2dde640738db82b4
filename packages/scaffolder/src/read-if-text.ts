import { InputError, readText } from '@cuguard/core';

const LARGEST_MEBIBYTES = 4;

/** A file of the user's that is only consulted. Undefined if it is missing, unreadable, huge or not text. */
export function readIfText(file: string): string | undefined {
  try {
    return readText(file, LARGEST_MEBIBYTES);
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}
