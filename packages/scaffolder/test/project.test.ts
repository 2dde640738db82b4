import path from 'node:path';
import { scratch } from '@cuguard/tools/testing';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { projectName, requireUsableFolder } from '../src/destination.ts';

test.for([
  ['my_app', 'my_app'],
  ['some/where/Café (v2)/', 'Cafe-v2'],
  ['--help', 'help'],
  ['日本語', 'app'],
])('the folder %s gives the name %s', ([folder, name]) => {
  expect(projectName(folder)).toBe(name);
});

test('no folder gives a name that is syntax to anything', () => {
  const property = fc.property(fc.string({ unit: 'grapheme' }), (folder) => /^\w+(-\w+)*$/.test(projectName(folder)));
  fc.assert(property, { seed: 1 });
});

test.for([...'#"\'$,;\\`:|[]\n'])('a path with %j is refused, also in a parent folder', (character) => {
  expect(() => requireUsableFolder(path.join(scratch(), `a${character}b`, 'app'))).toThrow(JSON.stringify(character));
});
