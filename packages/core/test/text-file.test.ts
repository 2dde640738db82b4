import { chmodSync, lstatSync, readFileSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { applyPlan, diffOf, encode, insertInto, readTextFile } from '@cuguard/core';
import { scratch, succeed } from '@cuguard/tools/testing';
import fc from 'fast-check';
import { expect, test } from 'vitest';

test('any bytes that are read as text are encoded to the same bytes', () => {
  const file = path.join(scratch(), 'a.cu');
  const marks = fc.constantFrom([], [0xff, 0xfe], [0xfe, 0xff], [0xef, 0xbb, 0xbf]);
  fc.assert(
    fc.property(marks, fc.uint8Array({ min: 1, maxLength: 12 }), (mark, rest) => {
      const bytes = Buffer.from([...mark, ...rest]);
      writeFileSync(file, bytes);
      expect(encode(readTextFile(file, 1))).toEqual(bytes);
    }),
    { seed: 1, numRuns: 300 },
  );
});

test('git applies the diff of any insertions, and gets what insertInto gives', () => {
  const text = fc.array(fc.constantFrom('a', 'é', '\n', '\n', '\r\n'), { maxLength: 60, size: 'max' });
  const insertion = fc.record({ at: fc.nat(), text: fc.constantFrom('x', 'x\n', '\nx', 'a\na\n') });
  const cases = fc.sample(fc.tuple(text, fc.array(insertion, { minLength: 1, maxLength: 4 })), {
    seed: 2,
    numRuns: 200,
  });
  const folder = scratch();
  const files = cases.map(([parts, places], index) => {
    const file = { text: parts.join(''), encoding: index % 2 ? 'utf8' : 'latin1' };
    const insertions = places.map((each) => ({ ...each, at: each.at % (file.text.length + 1) }));
    const name = `${['a ', 'é', '"'][index % 3]}${index}.cu`;
    writeFileSync(path.join(folder, name), encode(file));
    const wanted = encode({ ...file, text: insertInto(file.text, insertions) });
    return { name, wanted, diff: diffOf(name, file, insertions) };
  });
  succeed('git', ['apply', '--whitespace=nowarn'], {
    cwd: folder,
    input: Buffer.concat(files.map(({ diff }) => diff)),
  });
  for (const { name, wanted } of files) expect(readFileSync(path.join(folder, name)), name).toEqual(wanted);
});

test('an edit goes through a link, and keeps the mode', () => {
  const root = scratch({ 'real.cu': 'old' });
  chmodSync(path.join(root, 'real.cu'), 0o750);
  symlinkSync('real.cu', path.join(root, 'link.cu'));
  applyPlan({ root, changes: [{ action: 'edit', path: 'link.cu', content: Buffer.from('new') }] });
  expect(lstatSync(path.join(root, 'link.cu')).isSymbolicLink()).toBe(true);
  expect(readFileSync(path.join(root, 'real.cu'), 'utf8')).toBe('new');
  expect(statSync(path.join(root, 'real.cu')).mode & 0o777).toBe(0o750);
});
