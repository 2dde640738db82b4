import { existsSync, readFileSync, readdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { contentsOf, cuguard, needGpu, onlyPrograms, run, scratch, succeed } from '@cuguard/tools/testing';
import { beforeAll, describe, expect, test } from 'vitest';

const COMPILERS = ['nvcc', 'gcc', 'g++'];

test.for([
  ['a folder that is not empty', ['full'], undefined, 2, 'full is not empty (it holds .hidden)'],
  ['a file', ['file'], undefined, 2, 'file exists and is not a folder'],
  ['a folder inside a file', ['file/app'], undefined, 2, 'not a directory'],
  ['an empty name', [''], undefined, 2, 'has no name'],
  ['a name that is too long', ['x'.repeat(300)], undefined, 2, 'name too long'],
  ['a path that CMake cannot build in', ['a;b'], undefined, 2, 'contains ";"'],
  ['an unknown template', ['app', '--template', '../runtime'], undefined, 2, 'Choose from: app'],
  ['no nvcc', ['app'], [], 3, 'nvcc is not on PATH'],
  ['no host compiler', ['app'], ['nvcc'], 3, 'Install g++'],
  ['no CMake, with --run', ['app', '--run'], COMPILERS, 3, 'cmake is not on PATH'],
  ['no Make, with --run', ['app', '--run'], [...COMPILERS, 'cmake'], 3, 'make is not on PATH'],
])('%s is refused, and nothing is touched', ([, args, programs, exit, message]) => {
  const cwd = scratch({ 'full/.hidden': 'mine', file: 'mine' });
  const result = cuguard(['new', ...args], {
    cwd,
    env: programs && { ...onlyPrograms(...programs), CMAKE_GENERATOR: '' },
  });
  expect(result).toMatchObject({ exit, stderr: expect.stringContaining(message) });
  expect(result.stderr).not.toMatch(/^\s+at /m);
  expect(readdirSync(cwd)).toEqual(['file', 'full']);
  expect(contentsOf(cwd)).toEqual({ 'full/.hidden': 'mine', file: 'mine' });
});

test('an old CMake is refused before anything is written', () => {
  const cwd = scratch({ 'bin/cmake': '#!/bin/sh\necho cmake version 3.9.6\n' });
  const result = cuguard(['new', 'app', '--run'], { cwd, env: { PATH: `${cwd}/bin:${process.env.PATH}` } });
  expect(result).toMatchObject({ exit: 3, stderr: expect.stringContaining('version 3.9') });
  expect(readdirSync(cwd)).toEqual(['bin']);
});

test('a failed build exits with 3, and keeps the project', () => {
  const cwd = scratch();
  const result = cuguard(['new', 'app', '--run'], { cwd, env: { CUDAARCHS: '1' } });
  expect(result).toMatchObject({ exit: 3, stderr: expect.stringContaining('The project is still in app.') });
  expect(existsSync(path.join(cwd, 'app/CMakeLists.txt'))).toBe(true);
});

test('--dry-run lists exactly the files that a real run writes, and `generate` agrees with those', () => {
  const cwd = scratch();
  const listed = cuguard(['new', '.', '--dry-run'], { cwd }).stdout.match(/\S+$/gm);
  expect(readdirSync(cwd)).toEqual([]);
  expect(cuguard(['new', '.', '--yes'], { cwd }).exit).toBe(0);
  expect(Object.keys(contentsOf(cwd))).toEqual(listed.sort());
  expect(cuguard(['generate', '--check'], { cwd }).exit).toBe(0);
});

describe('a project in an awkward path, built with no Node on PATH', () => {
  const cwd = path.join(scratch(), 'my projects [new]/1 café & co (2)');
  const program = path.join(cwd, 'build/default/bin/1-cafe-co-2');
  const build = (env) => succeed('cmake', ['--build', '--preset', 'default'], { cwd, env });

  beforeAll(() => {
    const tools = ['cmake', 'make', 'sh', 'c++', 'as', 'ld', 'ar', 'ranlib', 'uname'];
    const env = { ...onlyPrograms(...COMPILERS, ...tools), CMAKE_GENERATOR: 'Unix Makefiles' };
    expect(run('sh', ['-c', 'command -v node'], { env }).stdout).toBe('');
    expect(cuguard(['new', cwd]).exit).toBe(0);
    succeed('cmake', ['--preset', 'default'], { cwd, env });
    expect(build(env).output).not.toMatch(/warning/i);
  });

  test('skips its test when it sees no GPU, unless one is required', () => {
    const ctest = (CUGUARD_REQUIRE_GPU) =>
      run('ctest', ['--preset', 'default'], { cwd, env: { CUDA_VISIBLE_DEVICES: '-1', CUGUARD_REQUIRE_GPU } });
    expect(ctest('')).toMatchObject({ exit: 0, stdout: expect.stringContaining('***Skipped') });
    expect(ctest('1')).toMatchObject({ exit: 8, stdout: expect.stringMatching(/\*\*\*Failed.*\ncuguard: /) });
  });

  test('computes the right result, and passes its test', (context) => {
    needGpu(context);
    expect(succeed(program, []).stdout).toBe('2 * 3 + 1 = 7 on the GPU: 1000000 of 1000000 elements are right\n');
    expect(succeed('ctest', ['--preset', 'default'], { cwd }).stdout).toContain(' Passed ');
  });

  test('fails its test once its kernel computes something else', (context) => {
    needGpu(context);
    const kernel = path.join(cwd, 'src/saxpy.cu');
    writeFileSync(kernel, readFileSync(kernel, 'utf8').replace('y[i] +=', 'y[i] -='));
    build();
    expect(run('ctest', ['--preset', 'default'], { cwd })).toMatchObject({
      exit: 8,
      stdout: expect.stringContaining('size 1, element 0: the GPU gave'),
    });
  });
});
