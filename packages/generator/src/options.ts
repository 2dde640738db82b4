// Merges a caller's options with cuguard.json, and makes every path absolute.
import { existsSync, realpathSync, statSync } from 'node:fs';
import path from 'node:path';
import { LIBRARY_NAMES } from '@cuguard/catalog';
import {
  CONFIG_FILE,
  DEFAULT_OUT,
  DEFAULT_PREFIX,
  type GenerateSettings,
  InputError,
  checkGenerateSettings,
  readConfigFile,
} from '@cuguard/core';

const MOST_KERNEL_FILES = 5000;

export type Overrides = { [Key in Exclude<keyof GenerateSettings, '$schema' | 'version'>]?: unknown };

export interface Job extends Pick<GenerateSettings, 'libraries' | 'bindings' | 'toolkit' | 'onFailure'> {
  prefix: string;
  /** Where the files go, with links resolved. */
  folder: string;
  kernels: string[];
  includeDirs: string[];
  /** What decided all this: the config file, and the folders in which patterns were matched. */
  inputs: string[];
}

function withLinksResolved(file: string): string {
  return existsSync(file) ? realpathSync(file) : path.join(withLinksResolved(path.dirname(file)), path.basename(file));
}

async function expand(pattern: string, base: string, generated: string, inputs: string[]): Promise<string[]> {
  const literal = path.resolve(base, pattern);
  if (existsSync(literal) || !/[*?{[]/.test(pattern)) return [literal];
  const { globSync } = await import('tinyglobby');
  const options = {
    cwd: base,
    absolute: true,
    expandDirectories: false,
    followSymbolicLinks: false,
    ignore: ['**/node_modules/**'],
  };
  const matches = globSync(pattern, options).filter((file) => !realpathSync(file).startsWith(generated + path.sep));
  if (matches.length === 0) throw new InputError(`no file matches the kernels pattern ${pattern}`);
  inputs.push(...matches.map((file) => path.dirname(file)));
  return matches;
}

export async function planJob(
  cwd: string,
  config: string | undefined,
  overrides: Overrides,
  nameOf: (key: string) => string,
): Promise<Job> {
  const given = checkGenerateSettings(overrides, LIBRARY_NAMES, ([key]) => nameOf(String(key)));
  const file = path.resolve(cwd, config ?? CONFIG_FILE);
  const hasConfig = config !== undefined || existsSync(file);
  const stored: GenerateSettings = hasConfig ? readConfigFile(file, LIBRARY_NAMES) : {};
  const baseOf = (key: keyof GenerateSettings) => (given[key] === undefined ? path.dirname(file) : cwd);
  const setting = <Key extends keyof GenerateSettings>(key: Key) => given[key] ?? stored[key];

  const prefix = setting('prefix') ?? DEFAULT_PREFIX;
  const folder = withLinksResolved(path.resolve(baseOf('out'), setting('out') ?? DEFAULT_OUT, prefix));
  const inputs = hasConfig ? [file] : [];
  const kernels: string[] = [];
  for (const pattern of setting('kernels') ?? [])
    kernels.push(...(await expand(pattern, baseOf('kernels'), folder, inputs)));
  if (kernels.length > MOST_KERNEL_FILES)
    throw new InputError(`kernels names ${kernels.length} files, and the limit is ${MOST_KERNEL_FILES}`);

  if (setting('bindings')?.length && kernels.length === 0)
    throw new InputError('bindings are made for the files that kernels names, and it names none');

  const includeDirs = (setting('includeDirs') ?? []).map((each) => path.resolve(baseOf('includeDirs'), each));
  const missing = includeDirs.find((each) => !existsSync(each) || !statSync(each).isDirectory());
  if (missing) throw new InputError(`includeDirs names ${missing}, which is not a folder`);
  const toolkit = setting('toolkit');
  return {
    prefix,
    folder,
    kernels,
    includeDirs,
    inputs,
    libraries: setting('libraries'),
    bindings: setting('bindings'),
    onFailure: setting('onFailure'),
    toolkit: toolkit && path.resolve(baseOf('toolkit'), toolkit),
  };
}
