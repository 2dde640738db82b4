import { existsSync } from 'node:fs';
import path from 'node:path';
import { packageRoot } from '@cuguard/core';
import {
  codeBlocks,
  docsPages,
  generated,
  needGpu,
  readPage,
  run,
  scratch,
  sectionOf,
  skipWithoutGpu,
  succeed,
} from '@cuguard/tools/testing';
import { describe, expect, test } from 'vitest';

const pages = ['README.md', 'examples/README.md', ...docsPages];

const prose = (page) => readPage(page).replace(/^```.*?^```/gms, '');
const anchorsOf = (page) =>
  prose(page)
    .match(/(?<=^#+ ).*/gm)
    .map((title) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    );
const linksOf = (page) =>
  [...prose(page).matchAll(/\]\(([^)#\s]*)(?:#([^)]*))?\)/g)].map(([, file, anchor]) => ({
    target: file ? path.join(path.dirname(page), file) : page,
    anchor,
  }));

test.for(pages)('every link in %s leads somewhere', (page) => {
  const isBroken = ({ target, anchor }) =>
    !existsSync(path.join(packageRoot, target)) || (anchor && !anchorsOf(target).includes(anchor));
  expect(linksOf(page).filter(isBroken)).toEqual([]);
});

test('the README leads to every page', () => {
  const linked = linksOf('README.md').map(({ target }) => target);
  expect(docsPages.filter((page) => !linked.includes(page))).toEqual([]);
});

test.for(pages)('no table cell in %s holds prose', (page) => {
  const cells = (prose(page).match(/^\|.*/gm) ?? []).flatMap((row) => row.split(/(?<!\\)\|/));
  // Code is left out, so that a cell may list names.
  const wordsOf = (cell) => cell.replace(/`[^`]*`|\]\([^)]*\)/g, '').match(/\S*[a-z]\S*/gi) ?? [];
  expect(cells.filter((cell) => wordsOf(cell).length > 10).map((cell) => cell.trim())).toEqual([]);
});

test('the page of commands has every flag and setting', () => {
  const listed = readPage('tools/released/surface/commands.txt').matchAll(/^cuguard(?: (\w+) (--\S+)|\.json (\S+):)/gm);
  const missing = [...listed].filter(([, command = 'generate', flag, key]) => {
    const section = sectionOf('docs/commands.md', `\`cuguard ${command}`);
    return !section.split(/[^\w$-]+/).includes(flag ?? key);
  });
  expect(missing.map(([line]) => line)).toEqual([]);
});

describe('the README', () => {
  const section = (title) => sectionOf('README.md', title);
  const [guarded, report] = codeBlocks(section('A new project'));
  const [plain] = codeBlocks(section('An existing repository'));

  function build({ file, code }, compiler, ...flags) {
    const cwd = scratch({ [file]: code });
    succeed(compiler, ['-std=c++17', '-I', generated('--libraries', 'runtime'), ...flags, file], { cwd });
    return path.join(cwd, 'a.out');
  }

  test("shows a guard's report, as the CPU backend gives it", () => {
    expect(run(build(guarded, 'g++', '-DCUGUARD_CPU', '-pthread', '-xc++'), []).output).toContain(report.code);
  });

  test('shows it as a GPU gives it, where plain CUDA sees no error', (context) => {
    skipWithoutGpu(context);
    const [withGuards, without] = [guarded, plain].map((block) => build(block, 'nvcc'));
    needGpu(context);
    expect(run(without, [])).toMatchObject({ exit: 0, output: '' });
    expect(run(withGuards, []).output).toContain(report.code);
  });

  test('quotes the PyTorch guide, whose output is tested on a GPU', () => {
    const lines = codeBlocks(section('A program that')).flatMap(({ code }) => code.trimEnd().split('\n'));
    const guide = readPage('docs/guides/pytorch.md').split('\n');
    expect(lines.filter((line) => !guide.includes(line))).toEqual(['  ...', '  ...']);
  });
});
