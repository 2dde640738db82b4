import path from 'node:path';
import { checkGenerateSettings } from '@cuguard/core';
import { scratch } from '@cuguard/tools/testing';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { requireUsableFolder } from '../src/new/destination.ts';
import { libraryIdentifier, ownPrefixOf, projectName, pythonIdentifier } from '../src/new/names.ts';
import { PYTHON_NAMES } from '../src/new/python-names.ts';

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

test('every folder gives a namespace, a prefix and a package that can be used', () => {
  const words = fc.constantFrom(
    'class',
    'pthread',
    'test',
    'int8',
    't',
    '3',
    'os',
    'make',
    'float2',
    'é',
    '_',
    ' ',
    '-',
  );
  const folders = fc.oneof(
    fc.string({ unit: 'grapheme', maxLength: 200, size: 'max' }),
    fc.array(words).map((each) => each.join('')),
  );
  const property = fc.property(folders, (folder) => {
    const [{ id }, python] = [libraryIdentifier(`/${folder}`), pythonIdentifier(`/${folder}`)];
    for (const prefix of [id, ownPrefixOf(id)]) checkGenerateSettings({ prefix }, [], () => prefix);
    expect(python.id).toMatch(/^[a-z][a-z\d_]{0,63}$/);
    expect(PYTHON_NAMES.has(python.id)).toBe(false);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});
