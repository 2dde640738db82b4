// How the runtime's sources become the user's few files.
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { listFiles } from '@cuguard/core';
import { cudaInclude, cuguard, generated, run, scratch, succeed } from '@cuguard/tools/testing';
import { expect, test } from 'vitest';
import { joinSources } from '../src/join.ts';
import { ERROR_KINDS } from '../src/node/error-kinds.ts';

const join = (sources, outputs) =>
  Object.fromEntries(
    joinSources(new Map(Object.entries(sources)), new Map(Object.entries(outputs))).map((file) => [
      file.path,
      file.content.replace(/ =+/g, '').replace(/\n+/g, '|'),
    ]),
  );

test('a part goes once into the first output that includes it, after its own includes', () => {
  const sources = {
    'include/cuguard/a.hpp': '#pragma once\n#include "x/one.hpp"\n#include "x/two.hpp"\n',
    'include/cuguard/x/one.hpp': '// One.\n#pragma once\n#include <cstdio>\n#include "two.hpp"\nint one;\n',
    'include/cuguard/x/two.hpp': '#pragma once\nint two; // $& stays\n',
    'src/b.cpp': '#include <cuguard/x/two.hpp>\n',
  };
  expect(join(sources, { 'include/cuguard/a.hpp': 'a.hpp', 'src/b.cpp': 'detail/b.cpp' })).toEqual({
    'a.hpp': '#pragma once|// x/two.hpp|int two; // $& stays|// x/one.hpp|// One.|#include <cstdio>|int one;|',
    'detail/b.cpp': '#include "../a.hpp"|',
  });
});

test('a missing part is named', () => {
  expect(() => join({ a: '#include "gone.hpp"\n' }, { a: 'a' })).toThrow('no file gone.hpp');
});

const include = generated('--libraries', 'runtime');
const folder = path.join(include, 'cuguard');

test.for([
  ['device.cuh', ['detail/base.h']],
  ['check.hpp', ['detail/base.h', 'detail/shared_with_c.h']],
  ['detail/handles.hpp', ['../check.hpp', 'base.h', 'shared_with_c.h']],
])('%s includes only what it needs', ([file, expected]) => {
  const included = readFileSync(path.join(folder, file), 'utf8').match(/(?<=^#include ").*(?=")/gm);
  expect(new Set(included.filter((each) => !each.endsWith('user_macros.h')))).toEqual(new Set(expected));
});

test("git marks every generated file as such, and none of the user's own", () => {
  const cwd = scratch({ 'ops.cu': '__global__ void k() {}', 'include/cuguard/mine.hpp': '' });
  expect(cuguard(['generate', '--kernels', 'ops.cu'], { cwd }).exit).toBe(0);
  succeed('git', ['init', '-q'], { cwd });
  const files = listFiles(path.join(cwd, 'include/cuguard')).map((file) => `include/cuguard/${file}`);
  const { stdout } = succeed('git', ['check-attr', 'linguist-generated', ...files], { cwd });
  expect(stdout.match(/.*(?=: linguist-generated: unspecified)/g).filter(Boolean)).toEqual([
    'include/cuguard/.gitattributes',
    'include/cuguard/mine.hpp',
  ]);
});

test("a .gitattributes of the user's own stays", () => {
  const cwd = scratch({ 'include/cuguard/.gitattributes': '* -diff\n' });
  expect(cuguard(['generate', '--libraries', 'runtime'], { cwd })).toMatchObject({ exit: 0, stderr: '' });
  expect(readFileSync(path.join(cwd, 'include/cuguard/.gitattributes'), 'utf8')).toBe('* -diff\n');
  expect(cuguard(['generate', '--libraries', 'runtime', '--check'], { cwd }).exit).toBe(0);
});

test('the kinds of error in TypeScript are those of C++', () => {
  const kinds = Object.keys(ERROR_KINDS);
  const input = `#include <cuguard/check.hpp>
    #include <string_view>
    static_assert(std::size(cuguard::detail::kind_names) == ${kinds.length});
    ${kinds.map((kind) => `static_assert(cuguard::detail::kind_names[int(cuguard::error_kind::${kind})] == std::string_view("${kind}"));`).join('\n')}`;
  const flags = ['-std=c++17', '-fsyntax-only', '-I', include, '-isystem', cudaInclude(), '-xc++', '-'];
  expect(run('g++', flags, { input })).toMatchObject({ exit: 0, stderr: '' });
});
