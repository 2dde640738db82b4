import { LIBRARY_NAMES } from '@cuguard/catalog';
import { InputError, asCuguardError } from '@cuguard/core';
import { generate as run } from '@cuguard/generator';
import type * as Public from './public.d.ts';

export { CuguardError, InputError, ToolError } from '@cuguard/core';

export const libraryNames = Object.freeze([...LIBRARY_NAMES]) as typeof Public.libraryNames;

/** The settings are checked where they meet cuguard.json. These are the options that it does not have. */
function requireTypes(options: unknown): void {
  if (typeof options !== 'object' || options === null) throw new InputError('the options must be an object');
  for (const [key, type] of Object.entries({ cwd: 'string', config: 'string', check: 'boolean', dryRun: 'boolean' })) {
    const value = (options as Record<string, unknown>)[key];
    if (value !== undefined && typeof value !== type) throw new InputError(`the option ${key} must be a ${type}`);
  }
}

export const generate: typeof Public.generate = async (options = {}) => {
  try {
    requireTypes(options);
    return await run(options, (key) => `the option ${key}`);
  } catch (error) {
    throw asCuguardError(error) ?? error;
  }
};
