import { readFileSync, readdirSync } from 'node:fs';
import path from 'node:path';
import { contentsOf, cuguard, scratch } from '@cuguard/tools/testing';
import { expect, test, vi } from 'vitest';
import * as api from '../src/index.ts';

vi.stubEnv('XDG_CACHE_HOME', scratch());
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

test('the shipped types name every export and every library', () => {
  const types = readFileSync(path.join(import.meta.dirname, '../src/public.d.ts'), 'utf8');
  const values = [...types.matchAll(/^export (?:abstract )?(?:function|const|class) (\w+)/gm)].map(([, name]) => name);
  expect(values.sort()).toEqual(Object.keys(api).sort());
  expect(/type LibraryName =[^;]*/.exec(types)[0].match(/\w+(?=')/g)).toEqual(api.libraryNames);
});
