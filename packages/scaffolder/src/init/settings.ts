// Decides which folder `init` works in, and with which settings.
import { existsSync, lstatSync, statSync } from 'node:fs';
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
  nearestWith,
  readConfigFile,
} from '@cuguard/core';

const SYSTEM_HEADERS =
  `assert complex ctype cuda errno features float limits locale math memory signal stddef stdint stdio stdlib
  string strings time unistd`.split(/\s+/);

// No spelling of these works in every build file and compiler.
const UNUSABLE = /[\p{Cc}:;\\]/u;

export function findRoot(folder: string | undefined): string {
  const root = path.resolve(folder ?? '.');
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

/** Every compile will search this folder, so it must not hold a header that would hide one of the system's. */
function defaultOut(root: string): string {
  const hides = SYSTEM_HEADERS.some((name) => existsSync(path.join(root, DEFAULT_OUT, `${name}.h`)));
  return hides ? 'generated' : DEFAULT_OUT;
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
    return { settings: { out: out ?? defaultOut(root), prefix }, isNew: true };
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
