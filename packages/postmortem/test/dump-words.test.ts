import { statSync } from 'node:fs';
import path from 'node:path';
import { scratch } from '@cuguard/tools/testing';
import { afterEach, expect, test, vi } from 'vitest';
import { namesOf, shortName } from '../src/dump/names.ts';
import { sourceLine } from '../src/dump/source-line.ts';

afterEach(() => vi.unstubAllEnvs());

test.for([
  ['plain_c', 'plain_c', 'plain_c'],
  ['_Z5scalePfi', 'scale', 'scale'],
  ['_ZN4grid8inliningIfEEvPT_l', 'grid::inlining<float>', 'grid::inlining<...>'],
  ['_Z5applyISt4pairIifEEvT_', 'apply<std::pair<int, float> >', 'apply<...>'],
  ['_ZN12_GLOBAL__N_14stepEv', '(anonymous namespace)::step', '(anonymous namespace)::step'],
  ['$_Z5scalePfi$_Z7descendi', 'descend', 'descend'],
  ['_Z7descendi$2', 'descend', 'descend'],
])('%s is %s, or %s without a demangler', ([symbol, name, plain]) => {
  expect(namesOf([symbol])(symbol)).toBe(name);
  vi.stubEnv('PATH', scratch());
  expect(namesOf([symbol])(symbol)).toBe(plain);
});

test('a long name loses its innermost template arguments first', () => {
  const name = `outer<128, middle<inner<${'x'.repeat(200)}>, 4>>`;
  expect(shortName(name)).toBe('outer<128, middle<inner<...>, 4>>');
  expect(shortName('job::fill[abi:v1][abi:cw51cXTL_3d]')).toBe('job::fill');
  expect(shortName(name, 30)).toBe('outer<128, middle<...>>');
  expect(shortName(name, 300)).toBe(name);
});

test('a line of source is shown only from a file of the size that was compiled', () => {
  const file = path.join(scratch({ 'my kernel.cu': '\ufefffirst\r\n  second\r\n' }), 'my kernel.cu');
  const { size } = statSync(file);
  expect([1, 2, 9].map((line) => sourceLine({ path: file, size }, line))).toEqual(['first', 'second', null]);
  expect(sourceLine({ path: file, size: size + 1 }, 2)).toBeNull();
  expect(sourceLine({ path: `${file}.gone`, size }, 2)).toBeNull();
  expect(sourceLine({ path: path.dirname(file), size: 0 }, 2)).toBeNull();
});
