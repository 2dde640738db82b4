import { existsSync } from 'node:fs';
import path from 'node:path';
import { LIBRARY_NAMES } from '@cuguard/catalog';
import { CONFIG_FILE, readConfigFile } from '@cuguard/core';
import { DEFAULT_OUT, DEFAULT_PREFIX } from '@cuguard/generator';

export interface Project {
  /** Absolute. */
  root: string;
  prefix: string;
  /** The include folder of the generated headers, relative to the root. */
  out: string;
}

function nearestWithConfig(folder: string): string | undefined {
  if (existsSync(path.join(folder, CONFIG_FILE))) return folder;
  return path.dirname(folder) === folder ? undefined : nearestWithConfig(path.dirname(folder));
}

/** The project of the nearest cuguard.json at or above `folder`. With none, `folder` itself and the default settings. */
export function findProject(folder: string): Project {
  const configured = nearestWithConfig(path.resolve(folder));
  const settings = configured ? readConfigFile(path.join(configured, CONFIG_FILE), LIBRARY_NAMES) : {};
  const root = configured ?? path.resolve(folder);
  const out = path.relative(root, path.resolve(root, settings.out ?? DEFAULT_OUT)) || '.';
  return { root, prefix: settings.prefix ?? DEFAULT_PREFIX, out };
}
