import { existsSync, linkSync, readdirSync, statSync } from 'node:fs';
import path from 'node:path';
import { contentsOf, scratch } from '@cuguard/tools/testing';
import { expect, test } from 'vitest';
import { InputError, applyPlan } from '../src/index.ts';

test('creates, updates and removes, and leaves other files alone', () => {
  const root = scratch({ old: 'before', gone: 'x', other: 'mine' });
  applyPlan({
    root,
    changes: [
      { action: 'create', path: 'a/b/new', content: 'fresh' },
      { action: 'update', path: 'old', content: 'after' },
      { action: 'remove', path: 'gone' },
    ],
  });
  expect(contentsOf(root)).toEqual({ 'a/b/new': 'fresh', old: 'after', other: 'mine' });
});

test('one conflict stops the whole plan, and is named', () => {
  const root = scratch({ mine: 'text' });
  const changes = [
    { action: 'create', path: 'new', content: '' },
    { action: 'conflict', path: 'mine', reason: 'was edited' },
  ];
  expect(() => applyPlan({ root, changes })).toThrow(`${path.join(root, 'mine')} was edited`);
  expect(contentsOf(root)).toEqual({ mine: 'text' });
});

test('a write that fails midway changes nothing, and leaves no file or folder behind', () => {
  const root = scratch({ old: 'before', gone: 'x', obstacle: 'a file' });
  const changes = [
    { action: 'remove', path: 'gone' },
    { action: 'update', path: 'old', content: 'after' },
    { action: 'create', path: 'a/b/new', content: '' },
    { action: 'create', path: 'obstacle/new', content: '' },
  ];
  expect(() => applyPlan({ root, changes })).toThrow(InputError);
  expect(() => applyPlan({ root, changes })).toThrow(/obstacle\/new: not a directory/);
  expect(contentsOf(root)).toEqual({ old: 'before', gone: 'x', obstacle: 'a file' });
  expect(readdirSync(root)).toHaveLength(3);
});

test('a root that was made for a failed plan is removed again', () => {
  const root = path.join(scratch(), 'project');
  const changes = [{ action: 'create', path: `${'x'.repeat(300)}/file`, content: '' }];
  expect(() => applyPlan({ root, changes })).toThrow(/name too long/);
  expect(existsSync(root)).toBe(false);
});

function withHardLink() {
  const root = scratch({ file: 'before', obstacle: '' });
  linkSync(path.join(root, 'file'), path.join(root, 'link'));
  const edit = (name) => ({ action: 'edit', path: name, content: Buffer.from('before, and more') });
  return { root, edit };
}

test.each([[['file']], [['file', 'link']]])('an edit of %j keeps the hard link', (names) => {
  const { root, edit } = withHardLink();
  applyPlan({ root, changes: names.map(edit) });
  expect(contentsOf(root)).toEqual({ file: 'before, and more', link: 'before, and more', obstacle: '' });
  expect(statSync(path.join(root, 'link')).nlink).toBe(2);
});

test('a plan that fails leaves a file with hard links as it was', () => {
  const { root, edit } = withHardLink();
  const changes = [edit('file'), edit('link'), { action: 'create', path: 'obstacle/new', content: '' }];
  expect(() => applyPlan({ root, changes })).toThrow(/Nothing was changed/);
  expect(contentsOf(root)).toEqual({ file: 'before', link: 'before', obstacle: '' });
});
