// Finds the folders in which a repository keeps its kernels and its tests.
import { existsSync, statSync } from 'node:fs';
import path from 'node:path';
import { VENDORED } from '@cuguard/core';
import { CUDA_FILE, foldersTo } from './sources.ts';

/** Relative to the project's root. */
export interface Layout {
  sourceDir: string;
  testDir: string;
}

export const USUAL_LAYOUT: Layout = { sourceDir: 'src', testDir: 'tests' };

const SOURCE_FOLDERS = ['src', 'csrc', 'source', 'Source'];
const TEST_FOLDERS = ['tests', 'test', 'Tests', 'Test', 'testing', 'unittests', 'unittest'];
const ASIDE = /^(?:examples?|samples?|demos?|bench(?:marks?)?|docs?|dev|tools|scripts|build|\..*)$/i;

const isTests = (name: string) => TEST_FOLDERS.includes(name);

/** The commonest name, with its count. Of equals, the first. */
function commonest(names: string[]): [string, number] | undefined {
  const counts = new Map<string, number>();
  for (const name of names) counts.set(name, (counts.get(name) ?? 0) + 1);
  return [...counts].sort(([, left], [, right]) => right - left)[0];
}

/** The deepest folder that has most of the files below it. Each file is given by the folders that lead to it. */
function homeOf(files: string[][]): string | undefined {
  const home: string[] = [];
  for (let inside = files; ;) {
    const [name, count] = commonest(inside.flatMap((folders) => folders[home.length] ?? [])) ?? ['', 0];
    // The root is no home unless it has such files of its own.
    const mustLeave = home.length === 0 && count > inside.filter(({ length }) => length === 0).length;
    if (count * 2 <= files.length && !mustLeave) return files.length === 0 ? undefined : path.join(...home);
    inside = inside.filter((folders) => folders[home.length] === name);
    home.push(name);
  }
}

/** `sources` are the repository's own, as absolute paths. */
export function detectLayout(root: string, sources: string[]): Layout {
  const existing = (names: string[]) =>
    names.find((name) => existsSync(path.join(root, name)) && statSync(path.join(root, name)).isDirectory());
  const placesOf = (files: string[]) =>
    files.map((file) => foldersTo(root, file)).filter((folders) => !folders.some((name) => VENDORED.test(name)));
  const testsAmong = (places: string[][]) =>
    commonest(
      places.flatMap((folders) =>
        folders.some(isTests) ? path.join(...folders.slice(0, folders.findIndex(isTests) + 1)) : [],
      ),
    )?.[0];

  const cuda = placesOf(sources.filter((file) => CUDA_FILE.test(file)));
  const kernels = cuda.filter((folders) => !folders.some((name) => isTests(name) || ASIDE.test(name)));
  return {
    sourceDir: homeOf(kernels) ?? existing(SOURCE_FOLDERS) ?? USUAL_LAYOUT.sourceDir,
    testDir: testsAmong(cuda) ?? existing(TEST_FOLDERS) ?? testsAmong(placesOf(sources)) ?? USUAL_LAYOUT.testDir,
  };
}
