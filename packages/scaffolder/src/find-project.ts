import path from 'node:path';
import { LIBRARY_NAMES } from '@cuguard/catalog';
import { CONFIG_FILE, DEFAULT_OUT, DEFAULT_PREFIX, type Settings, nearestWith, readConfigFile } from '@cuguard/core';
import { type Layout, detectLayout } from './layout.ts';
import { sourcesBelow } from './sources.ts';

export interface Project {
  /** Absolute. */
  root: string;
  prefix: string;
  /** The include folder of the generated headers, relative to the root. */
  out: string;
  layout: Layout;
  /** Absolute. */
  kernelTemplateDirs: string[];
}

function findSettings(folder: string): { root: string; settings: Settings } {
  const root = nearestWith(CONFIG_FILE, path.resolve(folder));
  if (!root) return { root: path.resolve(folder), settings: {} };
  return { root, settings: readConfigFile(path.join(root, CONFIG_FILE), LIBRARY_NAMES) };
}

const templateDirsOf = (root: string, { kernelTemplateDirs = [] }: Settings) =>
  kernelTemplateDirs.map((folder) => path.resolve(root, folder));

/** What the settings leave open is taken from the files below `root`. */
export function projectAt(root: string, settings: Settings): Project {
  const relative = (folder: string) => path.relative(root, path.resolve(root, folder)) || '.';
  const [prefix, out] = [settings.prefix ?? DEFAULT_PREFIX, relative(settings.out ?? DEFAULT_OUT)];
  const kernelTemplateDirs = templateDirsOf(root, settings);
  let detected: Layout | undefined;
  const folderFor = (key: keyof Layout) =>
    settings[key] ??
    (detected ??= detectLayout(root, sourcesBelow(root, [path.join(root, out, prefix), ...kernelTemplateDirs])))[key];
  const layout = { sourceDir: relative(folderFor('sourceDir')), testDir: relative(folderFor('testDir')) };
  return { root, prefix, out, layout, kernelTemplateDirs };
}

/** The project of the nearest cuguard.json at or above `folder`. With none, `folder` itself and the default settings. */
export function findProject(folder: string): Project {
  const { root, settings } = findSettings(folder);
  return projectAt(root, settings);
}

/** That project's folders of templates, without a look at its sources. */
export function findTemplateDirs(folder: string): string[] {
  const { root, settings } = findSettings(folder);
  return templateDirsOf(root, settings);
}
