import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { DEFAULT_OUT, DEFAULT_PREFIX, type Settings } from '@cuguard/core';
import { Layout } from './layout.ts';
import type { OwnMacros } from './macro-choices.ts';

export interface FixSettings {
  prefix: string;
  /** Those that have a header, if not all do. */
  libraries: string[] | undefined;
  /** Whether our headers have been generated, by a version that has the macros which --fix writes. */
  hasHeaders: boolean;
  layout: Layout;
  /** If it is empty, our macros are used. */
  ownMacros: OwnMacros;
}

/** `root` is the folder of cuguard.json, or else the current one. */
export function fixSettings(settings: Settings, root: string, ownMacros: OwnMacros): FixSettings {
  const { prefix = DEFAULT_PREFIX, out = DEFAULT_OUT, libraries } = settings;
  const header = path.resolve(root, out, prefix, 'cuguard.cuh');
  const hasHeaders = existsSync(header) && readFileSync(header, 'utf8').includes('_CHECK_LAUNCH(');
  return { prefix, libraries, hasHeaders, layout: new Layout(root), ownMacros };
}
