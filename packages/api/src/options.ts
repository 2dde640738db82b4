// Checks a caller's options, which no compiler has checked if the caller is JavaScript.
import { realpathSync, statSync } from 'node:fs';
import { InputError } from '@cuguard/core';

const isString = (value: unknown) => typeof value === 'string';

const TYPES = {
  string: isString,
  boolean: (value: unknown) => typeof value === 'boolean',
  'list of strings': (value: unknown) => Array.isArray(value) && Array.from(value).every(isString),
};

type Types = Record<string, keyof typeof TYPES>;

/** Fails if one of these options has another type. Other options pass. */
export function requireTypes(options: unknown, types: Types): void {
  if (typeof options !== 'object' || options === null || Array.isArray(options))
    throw new InputError('the options must be an object');
  for (const [key, type] of Object.entries(types)) {
    const value = (options as Record<string, unknown>)[key];
    if (value === undefined) continue;
    if (!TYPES[type](value)) throw new InputError(`the option ${key} must be a ${type}`);
    // No path or name can hold one, but a log's text can.
    if (key !== 'text' && [value].flat().some((each) => isString(each) && each.includes('\0')))
      throw new InputError(`the option ${key} has a NUL character`);
  }
}

/** Also fails for an option that `types` does not list, and for a required one that is missing. */
export function requireOptions<Options extends object>(
  options: Options,
  types: Record<keyof Options, keyof typeof TYPES>,
  required: (keyof Options & string)[] = [],
): void {
  requireTypes(options, types);
  const unknown = Object.keys(options).find((key) => !Object.hasOwn(types, key));
  if (unknown !== undefined)
    throw new InputError(`there is no option named ${unknown}. These are: ${Object.keys(types).join(', ')}`);
  const missing = required.find((key) => options[key] === undefined);
  if (missing !== undefined) throw new InputError(`the option ${missing} is missing`);
}

/** The folder as a command that was started in it would see it: absolute, and with links followed. */
export function workingFolder(cwd = '.'): string {
  if (!statSync(cwd, { throwIfNoEntry: false })?.isDirectory())
    throw new InputError(`the option cwd must name a folder, and ${JSON.stringify(cwd)} is none`);
  return realpathSync(cwd);
}
