import path from 'node:path';
import { expect, test } from 'vitest';
import { scratch } from '../../../tools/testing/index.ts';
import { coverageOf, targetsOf } from '../src/judge/targets.ts';
import { NO_LIBRARY, examine, nvcc } from './support.ts';

test.for([
  ['90', 90, 'binary'],
  ['80-real', 86, 'binary'],
  ['86', 80, 'none'],
  ['80', 90, 'ptx'],
  ['80-real', 90, 'none'],
  ['90-virtual', 90, 'ptx'],
  ['75-real;80-virtual;120', 90, 'ptx'],
  ['90a', 90, 'binary'],
  ['90a', 100, 'none'],
  ['100a', 103, 'none'],
  ['90a-virtual', 90, 'ptx'],
  ['100f', 103, 'binary'],
  ['100f-virtual', 103, 'ptx'],
  ['103f', 100, 'none'],
  ['100f', 101, 'none'],
  ['100f', 120, 'none'],
  ['8.0 8.6', 89, 'binary'],
  ['8.0;8.6', 90, 'none'],
  ['8.0 8.6+PTX', 90, 'ptx'],
  ['9.0a+PTX', 100, 'none'],
  ['10.0', 103, 'binary'],
])('%s on sm_%i gives %s', ([value, gpu, coverage]) => {
  expect(coverageOf(targetsOf({ kind: value.includes('.') ? 'torch' : 'cache', value }), gpu)).toBe(coverage);
});

const MISS = 'architectures-miss-gpu';
const archs = (CUDAARCHS, env) => ({ env: { CUDAARCHS, ...env } });
const torch = (TORCH_CUDA_ARCH_LIST) => ({ env: { TORCH_CUDA_ARCH_LIST } });
const cache = (value, more = '') => `CMAKE_CUDA_ARCHITECTURES:STRING=${value}\n${more}`;
const lists = (text, more) => ({ files: { 'CMakeLists.txt': `project(p CUDA)\n${text}\n`, ...more } });
const set = (value) => `set(CMAKE_CUDA_ARCHITECTURES ${value})`;
const OLD_TOOLKIT = { programs: { nvcc: nvcc('12.4', [50, 80, 90]) } };

test.for([
  [`error ${MISS}`, archs('80-real'), /"80-real" in CUDAARCHS has no code for sm_90.*Add 90/],
  [`error ${MISS}`, { gpus: '90 86 86', ...archs('90') }, /sm_86, the architecture of GPUs 1, 2/],
  [`error ${MISS}`, { gpus: '121', ...archs('90-real') }, /sm_121.*Add 120/],
  [`error ${MISS}`, archs('80', { CUDA_DISABLE_PTX_JIT: '1' }), /CUDA_DISABLE_PTX_JIT/],
  [`error ${MISS}`, torch('8.0 8.6'), /Add 9\.0 to the list in TORCH_CUDA_ARCH_LIST/],
  [`error ${MISS}`, { files: { 'CMakeCache.txt': cache('100') } }, /ARCHITECTURES=100;90" "\."/],
  [`error ${MISS}`, { files: { 'build/default/CMakeCache.txt': cache('100') } }, /"build\/default"/],
  [`error ${MISS}`, lists(set('100 120')), /"100;120" in CMakeLists\.txt:2/],
  [`error ${MISS}`, lists('set_target_properties(p PROPERTIES CUDA_ARCHITECTURES "100;120" A b)'), /"100;120"/],
  [`error ${MISS}`, lists('set_property(TARGET p PROPERTY CUDA_ARCHITECTURES 75-real 100)'), /"75-real;100"/],
  [`warning ${MISS}`, lists(`if(NOT DEFINED X)\n${set('100')}\nendif()`), /txt:3.*may choose other/],
  [`warning ${MISS}`, lists(set('100 CACHE STRING "Some words"')), /"100" in/],
  [`warning ${MISS}`, lists(set('${MINE}'), { 'build/CMakeCache.txt': cache('100') }), /may choose other/],
  ['warning architectures-ptx-only', archs('80'), /only PTX/],
  ['error architectures-unsupported', archs('70;90'), /names 70, .*75, 80/],
  ['error architectures-misspelt', archs('9.0'), /"9.0" is no architecture.*"80;90"/],
  ['error architectures-misspelt', archs('80;sm_90'), /"sm_90" is no/],
  ['error architectures-misspelt', { env: { TORCH_CUDA_ARCH_LIST: '8.0,9.0' } }, /"8.0;9.0"/],
  ['error toolkit-misses-gpu', { gpus: '70', ...archs('all') }, /no longer build for sm_70.*an older toolkit/],
  ['warning toolkit-misses-gpu', { gpus: '120', ...OLD_TOOLKIT }, /predates sm_120.*a newer toolkit/],
])('%s, case %#', async ([finding, machine, words]) => {
  const { found, findings } = await examine(machine);
  expect(found).toEqual([finding]);
  expect(`${findings[0].message} ${findings[0].remedy}`).toMatch(words);
});

test.for([
  ['a list with the GPU', archs('80-real;90a')],
  ['native', archs('native')],
  ['all-major', archs('all-major')],
  ["PyTorch's list with the GPU", torch('8.0;9.0+PTX')],
  ["PyTorch's names", torch('8.0 Hopper')],
  ['a cache with the GPU', { files: { 'cmake-build-debug/CMakeCache.txt': cache('90') } }],
  ["another toolkit's cache", { files: { 'CMakeCache.txt': cache('70;90', 'CMAKE_CUDA_COMPILER:FILEPATH=/other') } }],
  ['a cache that the project overrides', lists(set('90'), { 'build/CMakeCache.txt': cache('100') })],
  ['a comment', lists(`# ${set('100')}`)],
  ['a list with a variable', lists(set('100 ${MORE}'))],
  ['a list in steps', lists(`${set('100')}\nlist(APPEND CMAKE_CUDA_ARCHITECTURES 90)`)],
  ['a branch with the GPU', lists(`if(A)\n${set('100')}\nelse()\n${set('90')}\nendif()`)],
  ['a file that CMake could not read', lists('set(CMAKE_CUDA_ARCHITECTURES "100')],
  ['a folder where a file should be', { files: { 'CMakeLists.txt/a': '', build: '' } }],
  ["a toolkit that knows the GPU's major version", { gpus: '89', ...OLD_TOOLKIT }],
])('no finding: %s', async ([, machine]) => {
  expect((await examine(machine)).found).toEqual([]);
});

test('in a build folder, the project that the cache names can override it', async () => {
  const home = scratch(lists(set('90')).files);
  const inBuildOf = (folder) => ({
    files: { 'CMakeCache.txt': cache('100', `CMAKE_HOME_DIRECTORY:INTERNAL=${folder}`) },
  });
  expect(await examine(inBuildOf(home))).toMatchObject({ found: [], architectures: [{ value: '100', applies: 'no' }] });
  expect((await examine(inBuildOf(path.join(home, 'gone')))).found).toEqual([`error ${MISS}`]);
});

test("PTX is no use if the driver is older than the toolkit's minor version", async () => {
  const older = { programs: { nvcc: nvcc('13.2') } };
  const warning = 'warning driver-older-than-toolkit';
  expect((await examine({ ...older, ...archs('80') })).found).toEqual([`error ${MISS}`, warning]);
  expect((await examine({ ...older, gpus: '130' })).found).toEqual(['error toolkit-misses-gpu', warning]);
  expect((await examine({ ...older, ...archs('90') })).found).toEqual([warning]);
});

test('with no GPU, only native is a problem', async () => {
  const bare = { within: NO_LIBRARY, module: null, programs: { 'nvidia-smi': null } };
  expect((await examine({ ...bare, ...archs('native') })).found).toEqual([
    'error no-driver',
    'warning native-without-gpu',
  ]);
  expect((await examine({ ...bare, ...archs('80-real') })).found).toEqual(['error no-driver']);
});
