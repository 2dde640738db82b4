import path from 'node:path';
import { LIBRARY_NAMES } from '@cuguard/catalog';
import { CONFIG_FILE, nearestWith, readConfigFile } from '@cuguard/core';
import { DEFAULT_OUT, DEFAULT_PREFIX } from '@cuguard/generator';

export interface Project {
  /** Absolute. */
  root: string;
  prefix: string;
  /** The include folder of the generated headers, relative to the root. */
  out: string;
}

/** The project of the nearest cuguard.json at or above `folder`. With none, `folder` itself and the default settings. */
export function findProject(folder: string): Project {
  const configured = nearestWith(CONFIG_FILE, path.resolve(folder));
  const settings = configured ? readConfigFile(path.join(configured, CONFIG_FILE), LIBRARY_NAMES) : {};
  const root = configured ?? path.resolve(folder);
  const out = path.relative(root, path.resolve(root, settings.out ?? DEFAULT_OUT)) || '.';
  return { root, prefix: settings.prefix ?? DEFAULT_PREFIX, out };
}
