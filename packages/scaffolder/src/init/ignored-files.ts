import path from 'node:path';
import { listFiles, walkRepository } from '@cuguard/core';
import { isBelow } from '../sources.ts';
import type { Advice } from './builds/change.ts';
import type { InitPlan } from './plan.ts';

/** A note if git would leave some of the headers behind, as with the common `*.cmake`. They must have been written. */
export function ignoredFiles({ root, headers: { folder, changes } }: InitPlan): Advice[] {
  if (changes.length === 0 || !isBelow(root, folder)) return [];
  const seen = new Set(walkRepository(root, /./).files);
  const ignored = listFiles(folder).filter((file) => !seen.has(path.join(folder, file)));
  if (ignored.length === 0) return [];
  const message = `git ignores ${ignored.length} of these files, such as ${ignored[0]}. Commit them all, with \`git add -f\`.`;
  return [{ file: folder, message }];
}
