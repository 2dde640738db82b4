// Every block of code in the manual is built. A block whose first line names a file is saved under that name.
import {
  CUGUARD,
  codeBlocks,
  cuguard,
  docsPages,
  generated,
  isGuide,
  needLibrary,
  readPage,
  run,
  scratch,
  succeed,
  toolkits,
} from '@cuguard/tools/testing';
import { beforeAll, describe, expect, test } from 'vitest';

const toolkit = toolkits().at(-1);
const CLEAN = { exit: 0, stderr: '' };
const STRICT = ['-Wall', '-Wextra', '-Werror'];
const pages = ['README.md', ...docsPages];

function blocksOf(page) {
  // A guide's own commands build the files that it names, and another test runs those commands.
  return codeBlocks(readPage(page))
    .filter(({ language, file }) => /^(cpp|c|jsonc|cmake)$/.test(language) && !(file && isGuide(page)))
    .map(({ language, code, file }, index) => {
      const usual = { cpp: `block${index}.cu`, c: `block${index}.c`, jsonc: 'cuguard.json', cmake: 'CMakeLists.txt' };
      return [file ?? usual[language], code];
    });
}

function needLibrariesOf(context, code) {
  for (const [, library] of code.matchAll(/cuguard\/api\/(\w+)/g)) needLibrary(context, toolkit, library);
}

function expectNvccCompiles(cwd, file, include) {
  const flags = ['-std=c++17', '-I', include, '-Werror=all-warnings', `-Xcompiler=${STRICT}`];
  expect(run(toolkit.nvcc, [...flags, '-c', file], { cwd })).toMatchObject(CLEAN);
}

const includesOf = (code) => code.match(/^#include <.*>/gm) ?? [];

// Whether a block means the same in a namespace, and needs nothing else from its page.
const isFragment = (page, [file, code]) =>
  /^block\d+\.cu$/.test(file) &&
  !/^\s*#(?!include <)|\bmain\(|^namespace |cuguard\/kernels/m.test(code) &&
  !blocksOf(page).some(([other]) => other === 'cuguard.json');

// Headers take most of a block's time, so fragments that include the same ones of ours are compiled as one file.
describe('fragments', () => {
  const groups = {};
  for (const page of pages) {
    for (const [file, code] of blocksOf(page).filter((block) => isFragment(page, block))) {
      const ours = includesOf(code).filter((line) => line.includes('cuguard/'));
      (groups[ours.join(' ')] ??= []).push([`${page}/${file}`, code]);
    }
  }
  const include = generated();

  test.for(Object.entries(groups))('with %s', ([headers, blocks], context) => {
    needLibrariesOf(context, headers);
    // Each also sees the standard headers of those before it, so those with the fewest come first.
    const parts = blocks
      .toSorted(([, a], [, b]) => includesOf(a).length - includesOf(b).length)
      .flatMap(([file, code], index) => [...includesOf(code), `namespace block${index} {`, `#include "${file}"`, '}']);
    const cwd = scratch({ ...Object.fromEntries(blocks), 'all.cu': `${parts.join('\n')}\n` });
    expectNvccCompiles(cwd, 'all.cu', include);
  });
});

const otherBlocksOf = (page) => blocksOf(page).filter((block) => !isFragment(page, block));

describe.for(pages.filter((page) => otherBlocksOf(page).length > 0))('%s', (page) => {
  const blocks = otherBlocksOf(page);
  const sources = {
    'src/ops.cu': '__global__ void k() {}',
    'src/main.cpp': '#include <cuguard/kernels/ops.hpp>\nint main() { cuguard::kernels::k({cuguard::over(0)}); }',
  };
  const cwd = scratch({ ...sources, 'cuguard.json': '{"kernels": ["src/*.cu"]}', ...Object.fromEntries(blocks) });
  beforeAll(() => void expect(cuguard(['generate'], { cwd })).toMatchObject(CLEAN));

  test.for(blocks)('%s', ([file, code], context) => {
    needLibrariesOf(context, code);
    if (file.endsWith('.cu')) {
      expectNvccCompiles(cwd, file, 'include');
    } else if (/\.(c|cpp)$/.test(file)) {
      const standard = file.endsWith('.c') ? '-std=c99' : '-std=c++17';
      expect(
        run('gcc', [standard, ...STRICT, '-Iinclude', '-isystem', toolkit.include, '-c', file], { cwd }),
      ).toMatchObject(CLEAN);
    } else if (file === 'CMakeLists.txt') {
      succeed('cmake', ['-B', 'build', '-DCMAKE_CUDA_ARCHITECTURES=75', `-DCUGUARD_EXECUTABLE=${CUGUARD}`], { cwd });
      expect(succeed('cmake', ['--build', 'build'], { cwd }).stdout).toContain('Updating the headers');
    }
  });
});
