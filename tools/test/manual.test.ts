import { existsSync } from 'node:fs';
import path from 'node:path';
import { packageRoot } from '@cuguard/core';
import { docsPages, generated, needGpu, readPage, run, scratch, succeed } from '@cuguard/tools/testing';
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
  expect(linksOf('README.md').map(({ target }) => target)).toEqual(expect.arrayContaining(docsPages));
});

describe("the README's example", () => {
  const blocks = [...readPage('README.md').matchAll(/^```(?:cpp|text)\n(.*?)^```/gms)].map(([, code]) => code);
  const [before, after, report] = blocks;
  const outputOf = (name, compiler, ...flags) => {
    const cwd = scratch({ 'before.cu': before, 'after.cu': after });
    succeed(compiler, ['-std=c++17', '-I', generated('--libraries', 'runtime'), ...flags, name], { cwd });
    return run('./a.out', [], { cwd }).output;
  };

  test('prints what the README shows, on the CPU backend', () => {
    expect(outputOf('after.cu', 'g++', '-DCUGUARD_CPU', '-pthread', '-xc++')).toContain(report);
  });

  test('prints it on a GPU, where plain CUDA sees no error', (context) => {
    needGpu(context);
    expect(outputOf('before.cu', 'nvcc')).toBe('no error\n');
    expect(outputOf('after.cu', 'nvcc')).toContain(report);
  });
});
