// Finds each list of architectures that a build in this folder would be given.
import path from 'node:path';
import type { ArchitectureSetting } from '../facts.ts';
import { readProjectSettings } from './cmake-lists.ts';
import { namesIn, realPathOf, textOf } from './files.ts';

/** This one, those named like build, and theirs, where presets usually build. */
function buildFolders(project: string): string[] {
  const builds = namesIn(project).filter((name) => /(^|[-_.])build($|[-_.])/.test(name));
  const withInner = (build: string) => [build, ...namesIn(path.join(project, build)).map((name) => `${build}/${name}`)];
  return ['.', ...builds.flatMap(withInner)];
}

export function gatherArchitectures(project: string, nvcc: string | undefined): ArchitectureSetting[] {
  const lists = textOf(path.join(project, 'CMakeLists.txt')) ?? '';
  const { settings, outerApplies } = readProjectSettings('CMakeLists.txt', lists);

  const cached = buildFolders(project).flatMap((folder): ArchitectureSetting | [] => {
    const source = path.join(folder, 'CMakeCache.txt');
    const cache = textOf(path.join(project, source)) ?? '';
    const entry = (name: string) => new RegExp(`^${name}:\\w+=(.+)`, 'm').exec(cache)?.[1];
    const [value, compiler, home] = ['CMAKE_CUDA_ARCHITECTURES', 'CMAKE_CUDA_COMPILER', 'CMAKE_HOME_DIRECTORY'].map(
      entry,
    );
    if (!value) return [];
    // The cache may be another project's, as it is when this is the build folder.
    const ownLists = home && textOf(path.join(home, 'CMakeLists.txt'));
    const applies = ownLists ? readProjectSettings('', ownLists).outerApplies : outerApplies;
    const hasOtherCompiler = compiler !== undefined && realPathOf(compiler) !== (nvcc && realPathOf(nvcc));
    return { source, kind: 'cache', value, applies, hasOtherCompiler };
  });

  const fromVariable = (source: string, rest: Pick<ArchitectureSetting, 'kind' | 'applies'>) => {
    const value = process.env[source];
    return value ? [{ source, value, ...rest }] : [];
  };
  return [
    ...fromVariable('CUDAARCHS', { kind: 'environment', applies: outerApplies }),
    ...fromVariable('TORCH_CUDA_ARCH_LIST', { kind: 'torch', applies: 'yes' }),
    ...settings,
    ...cached,
  ];
}
