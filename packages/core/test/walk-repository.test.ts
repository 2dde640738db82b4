import { symlinkSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { SOURCE_FILE, walkRepository } from '@cuguard/core';
import { scratch, succeed } from '@cuguard/tools/testing';
import { expect, test } from 'vitest';

const SOURCES = 'a.cu A.gen.cu b.gen.cu build/x.cu src/build.cu src/keep.gen.cu src/old/y.c src/z.c local.h .h/q.cu';

function repository() {
  const root = scratch({
    ...Object.fromEntries(SOURCES.split(' ').map((name) => [name, ''])),
    '.gitignore': '\uFEFF*.gen.cu\r\n/build/\r\nsrc/old\r\nZ.c\r\n',
    'src/.gitignore': '!keep.gen.cu\n',
    'notes.txt': '',
  });
  succeed('git', ['init', '-q'], { cwd: root });
  succeed('sh', ['-c', 'echo local.h >> .git/info/exclude'], { cwd: root });
  return root;
}

const walk = (root, folder) =>
  walkRepository(path.join(root, folder), SOURCE_FILE).files.map((file) => path.relative(root, file));

test.each(['.', 'src'])('the sources below %s are those that git sees', (folder) => {
  const root = repository();
  const { stdout } = succeed('git', ['ls-files', '--others', '--exclude-standard', folder], { cwd: root });
  expect(walk(root, folder)).toEqual(stdout.split('\n').filter((file) => SOURCE_FILE.test(file)));
  expect(walk(root, folder)).toContain('src/keep.gen.cu');
});

test('an ignored folder is read if it is asked for, and a link to a folder is not followed', () => {
  const root = repository();
  symlinkSync('..', path.join(root, 'build/loop'));
  expect(walk(root, 'build')).toEqual(['build/x.cu']);
});

test('a file that git tracks is read even if a rule matches it or its folder', () => {
  const root = repository();
  writeFileSync(path.join(root, 'build/untracked.cu'), '');
  succeed('git', ['add', '-f', 'b.gen.cu', 'build/x.cu'], { cwd: root });
  expect(walk(root, '.').filter((file) => /^b/.test(file))).toEqual(['b.gen.cu', 'build/x.cu']);
});

test('a repository inside another has only its own rules', () => {
  const root = repository();
  succeed('git', ['init', '-q', 'inner'], { cwd: root });
  writeFileSync(path.join(root, 'inner/c.gen.cu'), '');
  expect(walk(root, '.')).toContain('inner/c.gen.cu');
});
