import { existsSync, mkdirSync, readFileSync, readdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import {
  contentsOf,
  cuguard,
  needGpu,
  onlyPrograms,
  run,
  scratch,
  skipWithoutGpu,
  succeed,
} from '@cuguard/tools/testing';
import { beforeAll, describe, expect, test } from 'vitest';
import { BUILD_TOOLS, machine } from './machine.ts';
import { COMPILERS, addNestedSources, expectNestedSourcesIn, newApp, presetsRun } from './new-support.ts';

test.for([
  ['a folder that is not empty', ['full'], undefined, 2, 'full is not empty (it holds .hidden)'],
  ['a file', ['file'], undefined, 2, 'file exists and is not a folder'],
  ['a folder inside a file', ['file/app'], undefined, 2, 'not a directory'],
  ['an empty name', [''], undefined, 2, 'has no name'],
  ['a name that is too long', ['x'.repeat(300)], undefined, 2, 'name too long'],
  ['a path that CMake cannot build in', ['a;b'], undefined, 2, 'contains ";"'],
  ['an unknown template', ['app', '--template', '../runtime'], undefined, 2, 'Choose from:\n  app '],
  ['no compiler at all', ['app'], [], 3, 'no C++ compiler on PATH. Install g++'],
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

test.for([
  ['a CUDACXX that is no program', [], { CUDACXX: 'nvcc-9' }, 'CUDACXX names nvcc-9, which is not a program'],
  ['a CXX that is no program', [], { CXX: 'g++-2 -O2' }, 'CXX names g++-2 -O2, which is not a program'],
  ['a host compiler that nvcc cannot use', [...COMPILERS, 'driver'], { CUDAHOSTCXX: 'g++-2' }, 'in CUDAHOSTCXX'],
  ['a required GPU with no nvcc', [], { CUGUARD_REQUIRE_GPU: '1' }, /REQUIRE_GPU=1 rules out .*nvcc is not on PATH/],
])('%s exits with 3, and nothing is written', ([, programs, env, message]) => {
  const { cwd, exit, stderr } = newApp({ ...machine(...BUILD_TOOLS, ...programs), ...env }, '--run');
  expect(stderr).toMatch(message);
  expect({ exit, written: readdirSync(cwd) }).toEqual({ exit: 3, written: [] });
});

describe('the next steps', () => {
  const steps = (preset) =>
    `:\n  cd app\n  cmake --preset ${preset}\n  cmake --build --preset ${preset}\n  build/${preset}/bin/app\n  ctest --preset ${preset}\n`;

  test('are for the GPU where there is nvcc and a driver', () => {
    const { stdout } = newApp(machine(...COMPILERS, 'driver'));
    expect(stdout).toContain(`To build and run it${steps('default')}`);
    expect(stdout).not.toMatch(/cpu/i);
  });

  test('are for the CPU backend with no nvcc, and point to one that is not on PATH', () => {
    const { stdout } = newApp({ ...machine('g++', 'driver'), CXX: 'g++ -Wall' });
    expect(stdout).toContain(`on the CPU backend${steps('cpu')}`);
    const hint = existsSync('/usr/local/cuda/bin/nvcc') ? 'There is one in /usr/local/cuda/bin' : 'To build for a GPU';
    expect(stdout).toContain(`nvcc is not on PATH. ${hint}`);
  });
});

describe('--run, with a cmake whose programs only exit', () => {
  test.for([
    [{ gpu: 0 }, [0, 'default']],
    [{ gpu: 1 }, [3, 'default']],
    [{ gpu: 77 }, [0, 'default', 'cpu']],
    [{ gpu: 77, cpu: 77 }, [3, 'default', 'cpu']],
    [{ gpu: 77, required: '1' }, [3, 'default']],
  ])('%j gives the exit code and the presets %j', ([programs, expected]) => {
    expect(presetsRun(programs)).toEqual(expected);
  });
});

test('an old CMake is refused before anything is written', () => {
  const cwd = scratch({ 'bin/cmake': '#!/bin/sh\necho cmake version 3.9.6\n' });
  const result = cuguard(['new', 'app', '--run'], { cwd, env: { PATH: `${cwd}/bin:${process.env.PATH}` } });
  expect(result).toMatchObject({ exit: 3, stderr: expect.stringContaining('version 3.9') });
  expect(readdirSync(cwd)).toEqual(['bin']);
});

test('a failed build exits with 3, and keeps the project', () => {
  const cwd = scratch();
  const result = cuguard(['new', 'app', '--run'], {
    cwd,
    env: { CXXFLAGS: '--no-such-flag', CUGUARD_REQUIRE_GPU: '' },
  });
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

test("the workflow's commands name presets that exist and need no toolkit", () => {
  const files = contentsOf(path.join(newApp().cwd, 'app'));
  const workflow = files['.github/workflows/test.yml'];
  expect(workflow).toContain('\npermissions:\n  contents: read\n\n');
  expect(workflow.match(/(?<=run: ).*/g)).toEqual([
    'cmake --preset ${{ matrix.preset }}',
    'cmake --build --preset ${{ matrix.preset }}',
    'ctest --preset ${{ matrix.preset }} --no-tests=error',
    'CUGUARD_THREAD_ORDER=reverse ctest --preset ${{ matrix.preset }} --no-tests=error',
  ]);

  const { configurePresets, buildPresets, testPresets } = JSON.parse(files['CMakePresets.json']);
  const usesCpu = (preset) =>
    preset &&
    (preset.cacheVariables.CUGUARD_CPU ?? usesCpu(configurePresets.find(({ name }) => name === preset.inherits)));
  const names = /preset: \[(.*)\]/.exec(workflow)[1].split(', ');
  expect(names).toEqual(configurePresets.filter((preset) => usesCpu(preset) === 'ON').map(({ name }) => name));
  for (const name of names) {
    for (const presets of [buildPresets, testPresets]) {
      expect(presets).toContainEqual(expect.objectContaining({ name, configurePreset: name }));
    }
  }
});

describe('a project in an awkward path, built by --run with no Node on PATH and its GPU hidden', () => {
  const cwd = path.join(scratch(), 'my projects [new]/1 café & co (2)');
  const env = machine(...COMPILERS, ...BUILD_TOOLS, 'driver');
  const build = (target) =>
    succeed('cmake', ['--build', '--preset', 'default', '--target', target], { cwd, env }).output;
  const ctest = (preset, more, ...args) => run('ctest', ['--preset', preset, ...args], { cwd, env: more });
  let created;

  beforeAll(() => {
    expect(run('sh', ['-c', 'command -v node'], { env }).stdout).toBe('');
    // Optimised as usual, since some warnings need that, but without the debug information, to save time.
    const flags = ['CXX', 'CUDA'].map(
      (each) => `set(CMAKE_${each}_FLAGS_RELWITHDEBINFO "-O2 -DNDEBUG" CACHE STRING "")`,
    );
    const CMAKE_TOOLCHAIN_FILE = path.join(scratch({ 'flags.cmake': flags.join('\n') }), 'flags.cmake');
    created = cuguard(['new', cwd, '--run'], { env: { ...env, CMAKE_TOOLCHAIN_FILE, CUDA_VISIBLE_DEVICES: '-1' } });
    expect(created.exit, created.output).toBe(0);
  });

  test('builds with nvcc, then says why it goes on with the CPU backend', () => {
    expect(created.stdout).toMatch(
      /--build --preset default.*Building CUDA object.*found no usable GPU\.\nUsing the CPU backend.*--build --preset cpu/s,
    );
    expect(created.stdout).toContain('\n2 * 3 + 1 = 7 on the CPU backend: 1000000 of 1000000 elements are right\n');
    expect(created.stdout).not.toContain('on the GPU');
    expect(created.output).not.toMatch(/warning/i);
  });

  test('skips its GPU test when it sees no GPU, unless one is required', () => {
    const hidden = (CUGUARD_REQUIRE_GPU) => ctest('default', { CUDA_VISIBLE_DEVICES: '-1', CUGUARD_REQUIRE_GPU });
    expect(hidden('')).toMatchObject({ exit: 0, stdout: expect.stringContaining('***Skipped') });
    expect(hidden('1')).toMatchObject({ exit: 8, stdout: expect.stringMatching(/\*\*\*Failed.*\ncuguard: /) });
  });

  test('computes the right result on the GPU, and passes its test', (context) => {
    needGpu(context);
    expect(succeed(path.join(cwd, 'build/default/bin/1-cafe-co-2'), []).stdout).toBe(
      '2 * 3 + 1 = 7 on the GPU: 1000000 of 1000000 elements are right\n',
    );
    expect(ctest('default')).toMatchObject({ exit: 0, stdout: expect.stringContaining(' Passed ') });
  });

  test.for(['', 'reverse'])('passes its test on the CPU backend, with the thread order %j', (CUGUARD_THREAD_ORDER) => {
    expect(ctest('cpu', { CUGUARD_THREAD_ORDER })).toMatchObject({
      exit: 0,
      stdout: expect.stringContaining(' Passed '),
    });
  });

  test('builds the sources and the tests that are added later, in subfolders too', () => {
    // The name overloads a function of the C library.
    expect(cuguard(['add', 'elementwise', 'select'], { cwd, env }).stdout).toContain(
      '  cmake --build --preset default\n  ctest --preset default\n',
    );
    addNestedSources(cwd);
    mkdirSync(path.join(cwd, 'tests/my'));
    for (const file of ['kernels_test.cu', 'my own_test.cu', 'my/own_test.cu', '.#editor_test.cu']) {
      writeFileSync(path.join(cwd, 'tests', file), '');
    }
    expect(build('kernels') + build('select_test')).not.toMatch(/warning/i);
    expectNestedSourcesIn(path.join(cwd, 'build/default/libkernels.a'));

    expect(ctest('default', {}, '-N').stdout.match(/(?<=Test +#\d+: ).*/g)).toEqual([
      'kernels',
      'my own',
      'my/own',
      'saxpy',
      'select',
    ]);
    expect(ctest('default', { CUDA_VISIBLE_DEVICES: '-1', CUGUARD_REQUIRE_GPU: '' }, '-R', 'select')).toMatchObject({
      exit: 0,
      stdout: expect.stringMatching(/select \.+\*\*\*Skipped/),
    });
  });

  test('fails its test on the GPU once its kernel computes something else', (context) => {
    skipWithoutGpu(context);
    const kernel = path.join(cwd, 'src/saxpy.cu');
    writeFileSync(kernel, readFileSync(kernel, 'utf8').replace('y[i] +=', 'y[i] -='));
    build('saxpy_test');
    needGpu(context);
    expect(ctest('default', {}, '-R', 'saxpy')).toMatchObject({
      exit: 8,
      stdout: expect.stringContaining('size 1, element 0: the GPU gave'),
    });
  });
});
