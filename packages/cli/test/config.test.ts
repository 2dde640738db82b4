import { readFileSync, readdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { cuguard, scratch } from '@cuguard/tools/testing';
import { expect, test } from 'vitest';

// Written out in full, so that this fails if a later version stops opening a stored file.
const STORED = `\uFEFF{\r
  // What to generate.\r
  "$schema": "./gen/acme/cuguard.schema.json",\r
  "version": 1,\r
  "out": "gen", /* beside this file */\r
  "libraries": ["nvml"],\r
  "kernels": ["src/*.cu"],\r
  "includeDirs": ["src"],\r
  "prefix": "acme",\r
  "onFailure": "abort",\r
}`;
const project = () => scratch({ 'lib/cuguard.json': STORED, 'lib/src/ops.cu': '__global__ void k() {}' });

test('every key takes effect, with paths relative to the file', () => {
  const cwd = project();
  expect(cuguard(['generate', '--config', 'lib/cuguard.json'], { cwd })).toMatchObject({ exit: 0, stderr: '' });
  const folder = path.join(cwd, 'lib/gen/acme');
  expect(['api', 'kernels'].flatMap((each) => readdirSync(path.join(folder, each)))).toEqual([
    'nvml.h',
    'nvml.hpp',
    'ops.hpp',
  ]);
  expect(readFileSync(path.join(folder, 'detail/settings.h'), 'utf8')).toContain('DEFAULT_POLICY abort');
  expect(cuguard(['generate', '--check'], { cwd: path.join(cwd, 'lib') }).exit).toBe(0);

  const schema = JSON.parse(readFileSync(path.join(folder, 'cuguard.schema.json'), 'utf8'));
  expect(Object.keys(schema.properties).sort()).toEqual(
    [...STORED.matchAll(/"(\S+)":/g)]
      .map(([, key]) => key)
      .concat('toolkit', 'bindings', 'sourceDir', 'testDir', 'kernelTemplateDirs', 'centralChecks')
      .sort(),
  );
  expect(schema).toMatchObject({
    additionalProperties: false,
    properties: { libraries: { items: { enum: expect.arrayContaining(['nccl']) } } },
  });
});

test('a flag overrides its key alone, and its path is relative to the current folder', () => {
  const cwd = project();
  expect(
    cuguard(['generate', '--config', 'lib/cuguard.json', '--out', 'here', '--libraries', 'cufft'], { cwd }).exit,
  ).toBe(0);
  expect(['api', 'kernels'].flatMap((each) => readdirSync(path.join(cwd, 'here/acme', each)))).toEqual([
    'cufft.h',
    'cufft.hpp',
    'ops.hpp',
  ]);
});

test.for([
  ['{\n"libary": []}', 'cuguard.json:2: "libary" is not a setting. These are: version, out, libraries'],
  ['{"libraries": [\n"runtime",\n"blas"]}', 'cuguard.json:3: "libraries" must be one of runtime, driver, cublas'],
  ['{"kernels": "a.cu"}', 'cuguard.json:1: "kernels" must be a list'],
  ['{"out": 3}', '"out" must be the name of a folder'],
  ['{"prefix": "a\\"; int x; //"}', '"prefix" must be up to 64 letters'],
  ['{"onFailure": null}', '"onFailure" must be one of throw, abort, handler, and null is not'],
  ['{"version": 2, "novelty": 1}', '"version" is 2, so this file needs a newer cuguard\n'],
  ['{"out": "a",\n"out": "b"}', 'cuguard.json:2: "out" is given twice'],
  ['{"out": "a"\n\n"prefix": "b"}', 'cuguard.json:3: this is not JSON: comma expected'],
  ['[]', 'the whole file must be an object'],
  ['['.repeat(50_000), 'more than 1000 opening brackets'],
])('bad file %# is refused with its line and key', ([content, message]) => {
  const cwd = scratch({ 'cuguard.json': content });
  expect(cuguard(['generate'], { cwd })).toMatchObject({ exit: 2, stderr: expect.stringContaining(message) });
  expect(readdirSync(cwd)).toEqual(['cuguard.json']);
});

test.for([
  ['latin1', '{"out": "caf\u00e9"}'],
  ['utf16le', '\uFEFF{"out": "gen"}'],
])('a file in %s is refused', ([encoding, text]) => {
  const cwd = scratch();
  writeFileSync(path.join(cwd, 'cuguard.json'), text, encoding);
  for (const command of ['generate', 'init']) {
    expect(cuguard([command], { cwd })).toMatchObject({
      exit: 2,
      stderr: 'cuguard: cannot read cuguard.json: it is not valid UTF-8. Save it in that encoding.\n',
    });
  }
  expect(readdirSync(cwd)).toEqual(['cuguard.json']);
});
