import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readEnum } from '../src/index.ts';

const valuesOf = async (body) => (await readEnum(`enum e { ${body} };`, 'e')).map(({ value }) => value);

test('reads implicit values, aliases, signs, bases and suffixes', async () => {
  const body = 'a, b, c = 0x1F, d, e = b, f = -2, g, h = (010), i = 7UL, j = -(c), k = 0b11, l = 0';
  expect(await valuesOf(body)).toEqual([0, 1, 31, 32, 1, -2, -1, 8, 7, -31, 3, 0]);
});

test('gives each comment to its own enumerator', async () => {
  const source =
    'enum e {\r\n /**\r\n  * First, é\r\n  * of two.\r\n  */\r\n a,\r\n b, /**< Second. */\r\n c // Third.\r\n};';
  expect((await readEnum(source, 'e')).map(({ comment }) => comment)).toEqual([
    'First, é of two.',
    'Second.',
    'Third.',
  ]);
});

test('is not misled by uses, comments, strings or similar names', async () => {
  const decoys = 'typedef enum e e_t; /* enum e { no }; */ const char* s = "enum e { no };"; enum ee { no };';
  expect(await readEnum(decoys, 'e')).toBeUndefined();
  expect(await readEnum(`${decoys} enum e { yes = 4 };`, 'e')).toEqual([{ name: 'yes', value: 4, comment: '' }]);
});

test.for(['a = sizeof(int)', 'a = elsewhere', 'a = ~1', 'a = 1.5'])('refuses to guess at %s', async (body) => {
  await expect(valuesOf(body)).rejects.toThrow('cannot work out the value of a');
});

test('refuses an enum that it could only partly read', async () => {
  await expect(valuesOf('a = 1 b = 2, c')).rejects.toThrow('syntax error');
});

test('reads back any values, however they are spaced and commented', async () => {
  const gap = fc.constantFrom('', ' ', '\n', '\t', '/* x = 1, */', '// },\n');
  const entries = fc.array(fc.record({ value: fc.nat(), radix: fc.constantFrom(10, 16), gap }), { minLength: 1 });
  const property = fc.asyncProperty(entries, async (all) => {
    const body = all.map((e, i) => `n${i}${e.gap}=${e.radix === 16 ? '0x' : ''}${e.value.toString(e.radix)}${e.gap}`);
    expect(await valuesOf(body.join(','))).toEqual(all.map(({ value }) => value));
  });
  await fc.assert(property, { seed: 1 });
});
