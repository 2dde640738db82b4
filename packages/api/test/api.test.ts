import { readFileSync, readdirSync } from 'node:fs';
import path from 'node:path';
import { packageRoot } from '@cuguard/core';
import { contentsOf, cuguard, scratch, succeed } from '@cuguard/tools/testing';
import { expect, test } from 'vitest';
import * as api from '../src/index.ts';

const files = {
  'ops.cu': '__global__ void k() {}\nstatic __global__ void hidden() {}',
  'cuguard.json': '{"prefix": "acme"}',
};

test('writes what the command writes, and returns what it would print', async () => {
  const [cwd, other] = [scratch(files), scratch(files)];
  const options = { cwd, kernels: ['ops.cu'], libraries: ['nvml'], onFailure: undefined };
  const file = path.join(cwd, 'ops.cu');
  expect(await api.generate(options)).toEqual({
    folder: path.join(cwd, 'include/acme'),
    changes: expect.arrayContaining([{ action: 'create', path: 'api/nvml.hpp' }]),
    kernels: [
      { name: 'k', file, line: 1, header: 'acme/kernels/ops.hpp' },
      { name: 'hidden', file, line: 2 },
    ],
    warnings: [{ file, line: 2, message: expect.stringContaining('#include <acme/kernels/ops.cuh>') }],
    inputs: [path.join(cwd, 'cuguard.json'), file],
  });
  cuguard(['generate', '--kernels', 'ops.cu', '--libraries', 'nvml'], { cwd: other });
  expect(contentsOf(cwd)).toEqual(contentsOf(other));
  expect((await api.generate(options)).changes).toEqual([]);
});

test('check lists a conflict, dryRun rejects on it, and neither writes', async () => {
  const cwd = scratch({ 'include/cuguard/check.hpp': 'mine' });
  const { changes } = await api.generate({ cwd, check: true });
  expect(changes).toContainEqual({ action: 'conflict', path: 'check.hpp', reason: 'was not written by cuguard' });
  await expect(api.generate({ cwd, dryRun: true })).rejects.toThrow(api.InputError);
  expect(readdirSync(path.join(cwd, 'include/cuguard'))).toEqual(['check.hpp']);
});

test.for([
  [{ libraries: 'cublas' }, api.InputError, 'the option libraries must be a list'],
  [{ outDir: 'x' }, api.InputError, 'the option outDir is not a setting'],
  [{ config: 3 }, api.InputError, 'the option config must be a string'],
  [{ out: 'file' }, api.InputError, 'not a directory'],
  [{ toolkit: '.' }, api.ToolError, 'is not a CUDA toolkit'],
])('%j rejects with a typed error', async ([options, type, message]) => {
  const error = await api.generate({ cwd: scratch({ file: '' }), ...options }).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(type);
  expect(error.message).toContain(message);
});

test("leaves its caller's V8 flags alone, even when it parses kernels", () => {
  // The tag is a hash of V8's version and flags.
  const script = `import v8 from 'node:v8';
    const before = v8.cachedDataVersionTag();
    const { generate } = await import(${JSON.stringify(path.join(packageRoot, 'dist/index.js'))});
    const { kernels } = await generate({ kernels: ['ops.cu'], libraries: [], dryRun: true });
    const after = v8.cachedDataVersionTag();
    v8.setFlagsFromString('--liftoff-only');
    console.log(JSON.stringify([kernels.length, after === before, v8.cachedDataVersionTag() === before]));`;
  const { stdout } = succeed(process.execPath, ['--input-type=module', '-e', script], { cwd: scratch(files) });
  expect(JSON.parse(stdout)).toEqual([2, true, false]);
});

test('the shipped types name every export and every library', () => {
  const types = readFileSync(path.join(import.meta.dirname, '../src/public.d.ts'), 'utf8');
  const values = [...types.matchAll(/^export (?:abstract )?(?:function|const|class) (\w+)/gm)].map(([, name]) => name);
  expect(values.sort()).toEqual(Object.keys(api).sort());
  expect(/type LibraryName =[^;]*/.exec(types)[0].match(/\w+(?=')/g)).toEqual(api.libraryNames);
});
