// Which files are audited, and which are only consulted for the checks that they define.
import { existsSync, realpathSync, statSync } from 'node:fs';
import path from 'node:path';
import { CONFIG_FILE, InputError, SOURCE_FILE, matcherOf, nearestWith, walkRepository } from '@cuguard/core';
import type { Remark } from './finding.ts';

export interface Inputs {
  /** Absolute, and each file once however many links it has. */
  audited: string[];
  consulted: string[];
  unreadable: Remark[];
  warnings: Remark[];
  /** Whether some path is a folder, which is expected to hold sources. */
  hasFolder: boolean;
  /** Where the first path's cuguard.json is, if it has one. */
  configFolder: string | undefined;
}

function distinct(files: string[], seen: Set<string>): string[] {
  const named = files.map((file) => ({ file, real: existsSync(file) ? realpathSync(file) : file }));
  const isLink = ({ file, real }: { file: string; real: string }) => Number(file !== real);
  return named
    .sort((left, right) => isLink(left) - isLink(right))
    .filter(({ real }) => seen.size < seen.add(real).size)
    .map(({ file }) => file)
    .sort();
}

export function findInputs(cwd: string, paths: readonly string[], exclude: readonly string[]): Inputs {
  const [unreadable, roots, folders] = [[] as Remark[], new Set<string>(), [] as string[]];
  const warnings: Remark[] = [];
  let hasFolder = false;
  const isExcluded = matcherOf([...exclude]);
  const named = (paths.length > 0 ? paths : ['.']).flatMap((given) => {
    const file = path.resolve(cwd, given);
    const stats = given === '' ? undefined : statSync(file, { throwIfNoEntry: false });
    if (!stats) throw new InputError(`cannot audit ${JSON.stringify(given)}: there is no such file or folder`);
    const folder = stats.isDirectory() ? file : path.dirname(file);
    const root = nearestWith('.git', folder) ?? nearestWith(CONFIG_FILE, folder);
    folders.push(folder);
    if (root && root !== file) roots.add(root);
    if (!stats.isDirectory()) return [file];
    const walk = walkRepository(file, SOURCE_FILE);
    unreadable.push(...walk.unreadable.map(({ folder: closed, reason }) => ({ file: closed, line: 1, reason })));
    for (const { folder: top, reason } of walk.unasked)
      warnings.push({
        file: top,
        line: 1,
        reason: `ignored files were left out, even if git tracks them: ${reason.replace(/\s+/g, ' ')}`,
      });
    hasFolder = true;
    return walk.files;
  });
  const isWanted = (file: string) => !isExcluded(path.relative(cwd, file) || '.');
  const seen = new Set<string>();
  return {
    audited: distinct(named.filter(isWanted), seen),
    consulted: distinct([...named, ...[...roots].flatMap((root) => walkRepository(root, SOURCE_FILE).files)], seen),
    unreadable: unreadable.filter(({ file }) => !isExcluded(`${path.relative(cwd, file)}/`)),
    warnings,
    hasFolder,
    configFolder: nearestWith(CONFIG_FILE, folders[0] ?? cwd),
  };
}
