import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { applyPlan } from '@cuguard/core';
import { contentsOf, cuguard, scratch } from '@cuguard/tools/testing';
import { describe, expect, test } from 'vitest';
import { findProject, howToTest, planKernel } from '../src/index.ts';

const empty = (files) => Object.fromEntries(files.split(' ').map((file) => [file, '']));

async function add(root, kernel, name) {
  const plan = await planKernel(findProject(root), kernel, name);
  applyPlan(plan);
  return plan.changes.map((change) => change.path);
}

test.for([
  ['README.md', 'src', 'tests'],
  ['a.cu b.cu util/c.cuh', '.', 'tests'],
  ['csrc/a.cpp test/a.py', 'csrc', 'test'],
  ['lib/gpu/a.cu lib/gpu/b.cu lib/c.cu lib/tests/unit/a.cu tests/a.py', 'lib/gpu', 'lib/tests'],
  ['gpu/a/a.cu gpu/b/b.cu gpu/c/c.cu', 'gpu', 'tests'],
  ['main.cu ops/a.cuh ops/b.cuh dev/a.cu dev/b.cu dev/c.cu dev/test/a.cu', 'ops', 'dev/test'],
  ['k/a.cu third_party/x/a.cu third_party/x/b.cu third_party/test/a.cu', 'k', 'tests'],
  ['k/a.cu include/cuguard/a.cuh include/cuguard/b.cuh', 'k', 'tests'],
])('%s keeps kernels in %s and tests in %s', ([files, sourceDir, testDir]) => {
  expect(findProject(scratch(empty(files))).layout).toEqual({ sourceDir, testDir });
});

test('the folders of the settings are used for the files, the commands and the CMake lines', async () => {
  const root = scratch({
    'cuguard.json': '{"sourceDir": "./my $gpu/", "testDir": "-t"}',
    'CMakeLists.txt': 'file(GLOB tests tests/*_test.cu)',
    'src/a.cu': '',
  });
  expect(await add(root, 'gather', 'pick')).toEqual([
    'my $gpu/pick.cuh',
    '-t/pick_test.cu',
    '-t/kernel_test.hpp',
    'my $gpu/run_on_gpu.hpp',
  ]);
  const { commands, cmakeLines } = howToTest(findProject(root), 'pick', 'default');
  expect(commands[1].args).toEqual(expect.arrayContaining(['-Imy $gpu', './-t/pick_test.cu']));
  expect(cmakeLines).toContain('add_executable(pick_test -t/pick_test.cu)');
  expect(cmakeLines).toContain('target_include_directories(pick_test PRIVATE "my \\$gpu" include)');
});

const ENABLE = 'if(NOT CUGUARD_CPU) enable_language(CUDA) endif()';

test.for([
  ['project(app LANGUAGES CXX CUDA)', [`1: project(app LANGUAGES CXX) ${ENABLE}`]],
  ['\nPROJECT(app # ours\n CUDA C)', [`2: project(app C CXX) ${ENABLE}`]],
  ['project(CUDA LANGUAGES CUDA DESCRIPTION "a b")', [`1: project(CUDA LANGUAGES CXX DESCRIPTION "a b") ${ENABLE}`]],
  ['project(app C)\nenable_language(CUDA)', ['1: project(app C CXX)', `2: ${ENABLE}`]],
  ['find_package(CUDAToolkit REQUIRED)', ['1: if(NOT CUGUARD_CPU) find_package(CUDAToolkit REQUIRED) endif()']],
  ['project(CUDA VERSION 1 DESCRIPTION CUDA)', []],
  ['project(app CXX) # CUDA\nif(NOT CUGUARD_CPU)\nenable_language(CUDA)\nendif()', []],
])('for the CPU backend, %j must become %j', ([text, changes]) => {
  const { cpuChanges } = howToTest(findProject(scratch({ 'CMakeLists.txt': text })), 'pick', 'cpu');
  expect(cpuChanges.map(({ line, code }) => `${line}: ${code.map((each) => each.trim()).join(' ')}`)).toEqual(changes);
});

test('beside sources in the root, a name clashes with those and not with the generated headers', async () => {
  const root = scratch({ 'a.cu': 'struct taken {};', 'include/cuguard/a.hpp': 'struct pick {};' });
  await expect(add(root, 'gather', 'taken')).rejects.toThrow('a.cu already declares taken');
  expect(await add(root, 'gather', 'pick')).toContain('pick.cuh');
  expect(await add(root, 'gather', 'pick')).toEqual([]);
});

test.for(['cuguard', 'acme'])('headers generated as %s outside `out` are no sources of the user', async (prefix) => {
  const root = scratch();
  expect(cuguard(['generate', '--out', 'src', '--prefix', prefix], { cwd: root }).exit).toBe(0);
  expect(findProject(root).layout.sourceDir).toBe('src');
  expect(await add(root, 'sliced-job', 'sliced_job')).toContain('src/sliced_job.cuh');

  writeFileSync(path.join(root, 'src', prefix, 'mine.hpp'), 'struct taken {};');
  await expect(add(root, 'gather', 'taken')).rejects.toThrow('mine.hpp already declares taken');
});

describe("the user's own templates", () => {
  const HEADER = '// Ours.\ntemplate <class T> void NAME(cuguard::span<T>);\n';
  const withTemplates = (files, more = '') =>
    scratch({
      'cuguard.json': `{"kernelTemplateDirs": ["mine", "shared"]${more}}`,
      'mine/.git/a': '',
      'shared/README.md': '',
      ...files,
    });

  test('the first folder wins, and a header alone brings no test and no support', async () => {
    const root = withTemplates(
      { 'mine/reduce/NAME.cuh': `\uFEFF${HEADER.replaceAll('\n', '\r\n')}`, 'shared/reduce/NAME.cuh': 'int NAME;' },
      ', "prefix": "acme"',
    );
    expect(await add(root, 'reduce', 'total')).toEqual(['src/total.cuh']);
    expect(contentsOf(root)['src/total.cuh']).toBe('// Ours.\ntemplate <class T> void total(acme::span<T>);\n');
    expect(await add(root, 'scan', 'sums')).toContain('tests/sums_test.cu');
  });

  test("a test gets the support that it includes, and the folder's own in place of ours", async () => {
    const root = withTemplates({
      'shared/blur/NAME.cuh': HEADER,
      'shared/blur/NAME_test.cu': '#include "NAME.cuh"\n#include "kernel_test.hpp"\n',
      'shared/blur/README.md': '',
      'shared/kernel_test.hpp': '// theirs\n',
    });
    expect(await add(root, 'blur', 'soft')).toEqual(['src/soft.cuh', 'tests/soft_test.cu', 'tests/kernel_test.hpp']);
    expect(contentsOf(root)['tests/kernel_test.hpp']).toBe('// theirs\n');
  });

  test.for([
    [{ 'mine/blur/blur.cuh': HEADER }, 'mine/blur has no NAME.cuh'],
    [{ 'mine/blur/NAME.cuh': HEADER, 'mine/blur/NAME.cu': '' }, 'has NAME.cu, which would be left behind'],
    [{ 'mine/blur/NAME.cuh': '// NAME\nvoid blur();' }, 'never uses NAME'],
    [{ 'mine/blur/NAME.cuh': '\0' }, 'NAME.cuh: it is not text'],
    [{ 'mine/NAME.cuh': HEADER }, 'mine, which is one template. Name the folder that holds it.'],
    [{ 'cuguard.json': '{"kernelTemplateDirs": ["gone"]}' }, 'gone, which is not a folder'],
    [{ 'cuguard.json': '{"kernelTemplateDirs": "mine"}' }, 'cuguard.json:1: "kernelTemplateDirs" must be a list'],
  ])('%j is refused', async ([files, message]) => {
    const root = withTemplates(files);
    const before = contentsOf(root);
    await expect(add(root, 'blur', 'soft')).rejects.toMatchObject({
      name: 'InputError',
      message: expect.stringContaining(message),
    });
    expect(contentsOf(root)).toEqual(before);
  });

  test('an unknown kernel gets them in the list, with their folders', async () => {
    const root = withTemplates({ 'mine/blur/NAME.cuh': HEADER, 'mine/broken/a': '' });
    const { message } = await add(root, 'blurr', 'soft').catch((error) => error);
    expect(message).toContain(` Ours. (${path.join(root, 'mine/blur')})\n`);
    expect(message).toMatch(/broken +Its NAME.cuh cannot be read[^]*\n {2}reduce /);
  });
});
