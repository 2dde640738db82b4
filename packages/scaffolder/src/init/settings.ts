// Decides which folder `init` works in, and with which settings.
import { existsSync, lstatSync, readdirSync, statSync } from 'node:fs';
import path from 'node:path';
import { LIBRARY_NAMES } from '@cuguard/catalog';
import {
  CONFIG_FILE,
  DEFAULT_OUT,
  DEFAULT_PREFIX,
  InputError,
  type Settings,
  checkGenerateSettings,
  describeFile,
  isGenerated,
  matcherOf,
  nearestWith,
  readConfigFile,
  unlessFailsWith,
} from '@cuguard/core';
import { readIfText } from '../read-if-text.ts';

// No spelling of these works in every build file and compiler.
const UNUSABLE = /[\p{Cc}:;\\]/u;

export function findRoot(cwd: string, folder: string | undefined): string {
  const root = path.resolve(cwd, folder ?? '.');
  if (folder === '') throw new InputError("the repository's folder has no name");
  if (!existsSync(root)) throw new InputError(`${folder} does not exist. To start a project, use \`cuguard new\`.`);
  if (!statSync(root).isDirectory()) throw new InputError(`${folder} is not a folder`);
  const configured = nearestWith(CONFIG_FILE, root);
  if (folder === undefined && configured && configured !== root) {
    throw new InputError(
      `this folder is part of the project in ${configured}. Run \`cuguard init\` there to update that, or ` +
        '`cuguard init .` to give this folder settings of its own.',
    );
  }
  return root;
}

/**
 * A folder that will hold nothing but ours. Compiles search it before the system's folders, so any other file in it
 * could hide a header. Headers that `generate` has already written stay where they are.
 */
function defaultOut(root: string, prefix = DEFAULT_PREFIX): string {
  const entriesOf = (out: string) => unlessFailsWith(['ENOENT'], () => readdirSync(path.join(root, out))) ?? [];
  const isFree = (out: string) =>
    unlessFailsWith(['ENOTDIR'], () => entriesOf(out).every((name) => name === prefix)) === true;
  // A folder that git ignores is likely to be the build's, which may empty it.
  const isIgnored = matcherOf((readIfText(path.join(root, '.gitignore')) ?? '').split(/\r?\n/));
  const hasHeaders = (out: string) => isGenerated(readIfText(path.join(root, out, prefix, 'check.h')) ?? '');
  return (
    [DEFAULT_OUT, 'generated'].find((out) => hasHeaders(out) || (isFree(out) && !isIgnored(`${out}/`))) ??
    `${prefix}-include`
  );
}

/** Those of the root's cuguard.json, which the flags may not contradict. With no such file, those of the flags. */
export function chooseSettings(
  root: string,
  flags: Pick<Settings, 'out' | 'prefix'>,
): { settings: Settings; isNew: boolean } {
  const { out, prefix } = checkGenerateSettings(flags, LIBRARY_NAMES, ([key]) => `--${key}`);
  const file = path.join(root, CONFIG_FILE);
  if (!lstatSync(file, { throwIfNoEntry: false })) {
    const character = UNUSABLE.exec(path.relative(root, path.resolve(root, out ?? '.')))?.[0];
    if (character) throw new InputError(`--out has a ${JSON.stringify(character)}, which an include path cannot hold`);
    return { settings: { out: out ?? defaultOut(root, prefix), prefix }, isNew: true };
  }
  const settings = readConfigFile(file, LIBRARY_NAMES);
  const contradiction = (key: string, stored: string) =>
    new InputError(
      `--${key} differs from ${JSON.stringify(stored)}, which ${describeFile(file)} gives. Set "${key}" there instead.`,
    );
  const stored = { out: settings.out ?? DEFAULT_OUT, prefix: settings.prefix ?? DEFAULT_PREFIX };
  if (out !== undefined && path.resolve(root, out) !== path.resolve(root, stored.out))
    throw contradiction('out', stored.out);
  if (prefix !== undefined && prefix !== stored.prefix) throw contradiction('prefix', stored.prefix);
  return { settings, isNew: false };
}
