import { getSystemErrorMap } from 'node:util';

/** A failure that the user can mend. Its message is complete without a stack trace. */
export abstract class CuguardError extends Error {}

/** Bad usage or input. */
export class InputError extends CuguardError {
  override name = 'InputError';
}

/** A tool is missing, or it failed. */
export class ToolError extends CuguardError {
  override name = 'ToolError';
}

/** The operating system's words for a failed call, such as "permission denied". Undefined for any other error. */
export function describeSystemError(error: unknown): string | undefined {
  const errno = (error as NodeJS.ErrnoException | undefined)?.errno;
  return errno === undefined ? undefined : getSystemErrorMap().get(errno)?.[1];
}

/** Undefined if the error is a bug of ours, for which the stack trace is wanted. */
export function asCuguardError(error: unknown): CuguardError | undefined {
  if (error instanceof CuguardError) return error;
  const cause = describeSystemError(error);
  return cause
    ? new InputError(`cannot use ${(error as NodeJS.ErrnoException).path ?? 'the current folder'}: ${cause}`)
    : undefined;
}

/** The result of a call to the operating system. Undefined if it fails with one of these codes, such as "ENOENT". */
export function unlessFailsWith<Result>(codes: string[], call: () => Result): Result | undefined {
  try {
    return call();
  } catch (error) {
    if (codes.includes((error as NodeJS.ErrnoException).code ?? '')) return undefined;
    throw error;
  }
}
