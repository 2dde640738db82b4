// Finds a repository's builds, and what each needs in order to compile sources that include our headers.
import { existsSync, readdirSync } from 'node:fs';
import path from 'node:path';
import { CONFIG_FILE, UnreadableFile, readTextFile, unlessFailsWith, walkRepository, VENDORED } from '@cuguard/core';
import type { Project } from '../../find-project.ts';
import { foldersTo, isBelow } from '../../sources.ts';
import type { Advice, BuildChange, BuildFile } from './change.ts';
import { planCMake } from './cmake.ts';
import { MAKEFILE, planMake } from './make.ts';
import { planSetupPy } from './setup-py.ts';
import { planTorchLoad } from './torch-load.ts';

const BUILD_FILE = /^(?:CMakeLists\.txt|.*\.cmake|setup\.py|MANIFEST\.in)$/;
const isBuildFile = (file: string) => [BUILD_FILE, MAKEFILE].some((name) => name.test(path.basename(file)));
const SYSTEMS = { CMake: planCMake, Make: planMake, 'setup.py': planSetupPy, "PyTorch's load()": planTorchLoad };

/** False for other people's code, and for a repository or project within this one. */
function isOwn({ root, out, prefix }: Project, file: string): boolean {
  const isApart = (name: string, index: number, names: string[]) =>
    VENDORED.test(name) ||
    ['.git', CONFIG_FILE, 'CMakeCache.txt'].some((mark) =>
      existsSync(path.join(root, ...names.slice(0, index + 1), mark)),
    );
  return !isBelow(path.join(root, out, prefix), file) && !foldersTo(root, file).some(isApart);
}

/** A folder on the include path is searched before the system's, so its own `time.h` would take the place of theirs. */
function hiddenHeaders({ root, out }: Project): Advice[] {
  const folder = path.resolve(root, out);
  const names = unlessFailsWith(['ENOENT', 'ENOTDIR'], () => readdirSync(folder)) ?? [];
  const name = names.find((each) => each.endsWith('.h') && existsSync(path.join('/usr/include', each)));
  if (!name) return [];
  const message = `with ${out} on the include path, this hides the system's <${name}>. Set "out" in ${CONFIG_FILE} to a new folder.`;
  return [{ file: path.join(folder, name), message }];
}

export function planBuilds(project: Project, cudaSources: string[]): BuildChange & { systems: string[] } {
  const buildFiles: BuildFile[] = [];
  const notes = hiddenHeaders(project);
  const files = walkRepository(project.root, /./).files.filter((file) => isOwn(project, file));
  for (const file of files.filter(isBuildFile)) {
    try {
      buildFiles.push({ file, source: readTextFile(file, 4) });
    } catch (error) {
      if (!(error instanceof UnreadableFile)) throw error;
      notes.push({ file, message: `it cannot be read: ${error.reason}.` });
    }
  }
  const hasCudaBelow = (folder: string) => cudaSources.some((file) => isBelow(folder, file));
  const found = Object.entries(SYSTEMS).flatMap(([system, plan]) => {
    const change = plan({ ...project, files, buildFiles, cudaSources, hasCudaBelow });
    return change ? [{ system, ...change }] : [];
  });
  const byHand = `add ${project.out} to the include path of every compile, use C++17 or later, and link cudart.`;
  return {
    systems: found.map(({ system }) => system),
    edits: found.flatMap(({ edits }) => edits),
    steps: found.length > 0 ? found.flatMap(({ steps }) => steps) : [{ message: `In your build, ${byHand}` }],
    notes: [...notes, ...found.flatMap((change) => change.notes)],
  };
}
