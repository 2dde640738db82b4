// Each function's module is loaded on first use, so that a caller pays only for what it calls.
import { LIBRARY_NAMES } from '@cuguard/catalog';
import { asCuguardError } from '@cuguard/core';
import type * as Public from './public.d.ts';

export { CuguardError, InputError, ToolError } from '@cuguard/core';

export const libraryNames = Object.freeze([...LIBRARY_NAMES]) as typeof Public.libraryNames;

/** A failed call to the operating system becomes an InputError, as it does for the command. */
function withTypedErrors<Options, Result>(load: () => Promise<(options: Options) => Result | Promise<Result>>) {
  return async (options = {} as Options): Promise<Result> => {
    const run = await load();
    try {
      return await run(options);
    } catch (error) {
      throw asCuguardError(error) ?? error;
    }
  };
}

export const generate: typeof Public.generate = withTypedErrors(async () => (await import('./generate.ts')).generate);
export const createProject: typeof Public.createProject = withTypedErrors(
  async () => (await import('./scaffold.ts')).createProject,
);
export const addKernel: typeof Public.addKernel = withTypedErrors(
  async () => (await import('./scaffold.ts')).addKernel,
);
export const init: typeof Public.init = withTypedErrors(async () => (await import('./scaffold.ts')).init);
export const audit: typeof Public.audit = withTypedErrors(async () => (await import('./audit.ts')).audit);
export const explain: typeof Public.explain = withTypedErrors(async () => (await import('./explain.ts')).explain);
