import { existsSync, mkdirSync } from 'node:fs';
import path from 'node:path';
import { unlessFailsWith } from './errors.ts';

/**
 * Creates a folder and its missing parents, and adds those that it made to `created`, outermost first.
 * Node's `recursive` option would try for ever where a folder can never be made, as in /proc.
 */
export function makeFolder(folder: string, created: string[] = []): void {
  if (existsSync(folder)) return;
  makeFolder(path.dirname(folder), created);
  unlessFailsWith(['EEXIST'], () => {
    mkdirSync(folder);
    created.push(folder);
  });
}
