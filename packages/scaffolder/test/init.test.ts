import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { insertInto } from '@cuguard/core';
import { generate } from '@cuguard/generator';
import { contentsOf, scratch } from '@cuguard/tools/testing';
import { expect, test } from 'vitest';
import { stamp } from '../../generator/src/stamp.ts';
import { extendLibraries } from '../src/init/config.ts';
import { ignoredFiles } from '../src/init/ignored-files.ts';
import { findUsage } from '../src/init/libraries.ts';
import { chooseSettings } from '../src/init/settings.ts';
import { init } from './support.ts';

test.for([
  ['#include <cuda.h>\n#include <curand_kernel.h>\nint n = curand(&state) + cuCabs(z) + nvmlish;', []],
  ['// cufftPlan1d(p);\n/*\n#include <nccl.h>\n*/ puts("cuInit(0)");', []],
  ['\uFEFF # include "cufft.h"\r\n#include <cuguard/api/nvrtc.h>\r\n', ['cufft', 'nvrtc']],
  ['cuMemAlloc_v2(&p, 1); ncclResult_t r; cublasStatus_t s;', ['driver', 'cublas', 'nccl']],
  ['cublasLtCreate(&handle);', ['cublaslt']],
])('%j uses the runtime and %j', ([text, libraries]) => {
  const file = path.join(scratch({ 'a.cpp': text }), 'a.cpp');
  expect(findUsage([file], 'cuguard').libraries).toEqual(['runtime', ...libraries]);
});

// What is in ‹› is ours.
test.for([
  '{"libraries": [‹"a", "b"›]}',
  '\uFEFF{"libraries": ["x"‹, "a", "b"›, /* ] */]}',
  '{"libraries": [\r\n\t"x"‹,› // why, then\r\n‹\t"a",\r\n\t"b"\r\n›]}',
  '{"libraries": [\n    "x",\n‹    "a",\n    "b",\n›  ]}',
])('libraries are added as in %j', (marked) => {
  const text = marked.replace(/‹[^›]*›/g, '');
  expect(insertInto(text, extendLibraries(text, ['a', 'b']))).toBe(marked.replace(/[‹›]/g, ''));
});

test.for([
  [{}, { out: '' }, '--out needs the name of a folder'],
  [{}, { out: 'a:b' }, '--out has a ":"'],
  [{}, { prefix: 'std' }, '--prefix is a name that C++ or CUDA already uses'],
  [{ include: '' }, { out: 'include' }, 'not a directory'],
  [{ 'include/cuguard/check.h': '// mine' }, {}, 'check.h was not written by cuguard'],
  [{ 'cuguard.json': '{' }, {}, 'this is not JSON'],
  [{ 'cuguard.json': '{}' }, { out: 'gen' }, '--out differs from "include"'],
  [{ 'cuguard.json': '{"prefix": "a"}' }, { prefix: 'b' }, '--prefix differs from "a"'],
])('%j with %j is refused, and nothing is written', async ([files, options, message]) => {
  const given = { 'CMakeLists.txt': 'project(a)\n', ...files };
  const root = scratch(given);
  await expect(init(root, options)).rejects.toThrow(message);
  expect(contentsOf(root)).toEqual(given);
});

test.for([
  [[], 'include'],
  [['include/cuguard/.partial'], 'include'],
  [['include/endian.h'], 'generated'],
  [['include/sys/queue.h'], 'generated'],
  [['include', 'generated/parser.h'], 'cuguard-include'],
])("beside %j the headers get %s to themselves, so that nothing there hides the system's", ([files, out]) => {
  expect(chooseSettings(scratch(Object.fromEntries(files.map((file) => [file, '']))), {}).settings.out).toBe(out);
});

test('the headers stay out of a folder that git ignores', () => {
  const root = scratch({ 'include/mine.h': '', '.gitignore': 'build/\r\n/generated/\r\n' });
  expect(chooseSettings(root, {}).settings.out).toBe('cuguard-include');
});

test('headers that were generated before stay, and a header that hides one of the system is pointed out', async () => {
  const root = scratch({ 'include/time.h': '' });
  await generate({ cwd: root, libraries: ['runtime'] }, String);
  const { headers, notes } = await init(root);
  expect(headers.changes).toEqual([]);
  expect(notes).toMatchObject([{ message: expect.stringContaining("hides the system's <time.h>") }]);
});

test("a rerun updates what is ours and keeps what is the user's", async () => {
  const root = scratch({
    '.git/HEAD': '',
    '.gitignore': 'scratch/\n*.cmake\n',
    'CMakeLists.txt': 'project(a)\n',
    'gpu/a.cu': '',
    'scratch/b.cpp': '#include <nccl.h>\n',
  });
  const at = (file) => path.join(root, file);
  expect(ignoredFiles(await init(root))[0].message).toContain('git ignores 1 of these files, such as cuguard.cmake');
  expect(JSON.parse(readFileSync(at('cuguard.json'), 'utf8'))).toEqual({
    $schema: './include/cuguard/cuguard.schema.json',
    version: 1,
    out: 'include',
    libraries: ['runtime'],
    sourceDir: 'gpu',
    testDir: 'tests',
  });
  expect(await init(root, { out: './include/' })).toMatchObject({ changes: [], headers: { changes: [] } });

  const config = (libraries) => `\uFEFF{ // mine\r\n "libraries": [${libraries}], "onFailure": "abort" }`;
  writeFileSync(at('cuguard.json'), config('"runtime"'));
  writeFileSync(at('gpu/a.cu'), 'int status = nvmlInit();');
  appendFileSync(at('CMakeLists.txt'), '# mine\n');
  for (const file of ['check.h', 'retired.h'])
    writeFileSync(
      at(`include/cuguard/${file}`),
      stamp({ path: file, content: '// of an earlier version' }, '').content,
    );
  const header = readFileSync(at('include/cuguard/check.hpp'), 'utf8');
  appendFileSync(at('include/cuguard/check.hpp'), '// mine\n');
  const before = contentsOf(root);
  await expect(init(root)).rejects.toThrow('check.hpp was edited after cuguard wrote it');
  expect(contentsOf(root)).toEqual(before);

  writeFileSync(at('include/cuguard/check.hpp'), header);
  await init(root);
  const after = contentsOf(root);
  expect(after).toMatchObject({
    'cuguard.json': config('"runtime", "nvml"'),
    'CMakeLists.txt': before['CMakeLists.txt'],
  });
  expect(Object.keys(after)).toContain('include/cuguard/api/nvml.h');
  expect((await generate({ cwd: root, check: true }, String)).changes).toEqual([]);
});

test('the keys of `add` are no options of generate', async () => {
  const options = { cwd: scratch(), sourceDir: 'src' };
  await expect(generate(options, String)).rejects.toThrow(/^sourceDir is not a setting.*onFailure$/);
});
