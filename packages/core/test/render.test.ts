import path from 'node:path';
import { scratch, succeed } from '@cuguard/tools/testing';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { renderFolder } from '../src/index.ts';

test('renders .hbs files without HTML escapes, and copies the rest', () => {
  const folder = scratch({ 'a/b.txt.hbs': '<{{name}}>', 'c.hpp': 'int a[1][1] = {{0}};' });
  expect(renderFolder(folder, { name: 'x&y' })).toEqual([
    { path: 'a/b.txt', content: '<x&y>' },
    { path: 'c.hpp', content: 'int a[1][1] = {{0}};' },
  ]);
});

test('a value that a template lacks is an error, not a gap', () => {
  expect(() => renderFolder(scratch({ 'a.hbs': '{{name}}' }))).toThrow(/name/);
});

test('any text comes back unchanged from a C++ literal', () => {
  const random = fc.sample(fc.string({ unit: 'binary' }), { seed: 1, numRuns: 200 });
  const texts = ['"); abort(); //', '\\', '??/', 'a\nb', '\x011', '%s', ...random];
  const template = `#include <cstdio>
    template <int N> void put(const char (&text)[N]) { std::fwrite(text, 1, N - 1, stdout); }
    int main() { {{#each texts}} put({{cppString this}}); {{/each}} }`;
  const [{ content }] = renderFolder(scratch({ 'main.hbs': template }), { texts });
  const cwd = scratch({ 'main.cpp': content });
  succeed('g++', ['-Wall', '-Wextra', '-Werror', 'main.cpp'], { cwd });
  expect(succeed(path.join(cwd, 'a.out'), []).stdout).toBe(texts.join(''));
});
