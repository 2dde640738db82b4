import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { listFiles } from '@cuguard/core';
import { cuguard, generated, needGpu, run, scratch, skipWithoutGpu, succeed } from '@cuguard/tools/testing';
import { beforeAll, describe, expect, test } from 'vitest';
import { BUILD_TOOLS, machine } from './machine.ts';
import { COMPILERS, addNestedSources, expectNestedSourcesIn, newProject, plantBadIndex } from './new-support.ts';

// Neither Node nor cuguard is on this PATH.
const env = machine(...COMPILERS, ...BUILD_TOOLS, 'driver');

const CATCHES = `#include <my_lib/my_lib.hpp>
#include <cstdio>
int main() {
  try {
    std::printf("%g\\n", my_lib::saxpy(2, {1, 2, 3}, {1, 1, 1}).at(2));
  } catch (my_lib::error& e) {
    std::printf("%s %s %d, %s of %s at %s\\n%s\\n", e.kind.c_str(), e.status.c_str(), e.fatal, e.facts["index"].c_str(),
                e.facts["size"].c_str(), e.facts["line"].c_str(), e.what());
  }
}`;

// This has a copy of cuguard and of cudart of its own.
const QUEUES = `#include <my_lib/my_lib.hpp>
#include <cuguard/cuguard.cuh>
int main() {
  cuguard::stream stream;
  cuguard::device_buffer<float> x(3), y(3);
  std::vector<float> values{1, 2, 3};
  x.copy_from(values), y.copy_from(values);
  my_lib::saxpy_async(2, x.data(), y.data(), 3, stream);
  my_lib::synchronize(stream);
  y.copy_to(values);
  return values[2] != 9;
}`;

describe.for(['default', 'cpu'])('a library built with the preset %s', (preset) => {
  const cwd = newProject('My Lib', 'library');
  const prefix = path.join(scratch(), 'in stalled');
  const cmake = (...args) => expect(succeed('cmake', args, { cwd, env }).output).not.toMatch(/warning/i);
  const install = (...flags) => {
    cmake('--build', '--preset', preset, ...flags);
    cmake('--install', `build/${preset}`, '--prefix', prefix);
  };
  const ctest = (...args) => succeed('ctest', ['--preset', preset, ...args], { cwd }).stdout;
  const needDevice = (context) => preset === 'cpu' || needGpu(context);
  const user = (compiler, file, code, ...flags) => {
    const folder = scratch({ [file]: code });
    succeed(compiler, ['-std=c++17', ...flags, file, `-I${prefix}/include`, `-L${prefix}/lib`, '-lmy_lib'], {
      cwd: folder,
    });
    return () =>
      run(`${folder}/a.out`, [], { env: { LD_LIBRARY_PATH: `${prefix}/lib:${process.env.LD_LIBRARY_PATH ?? ''}` } });
  };
  let catcher;

  beforeAll(() => {
    addNestedSources(cwd);
    const flags = ['CXX', ...(preset === 'cpu' ? [] : ['CUDA'])].map((each) => `-DCMAKE_${each}_FLAGS_RELWITHDEBINFO=`);
    cmake('--preset', preset, ...flags, '-DCMAKE_INSTALL_LIBDIR:PATH=lib');
    install();
    catcher = user('g++', 'main.cpp', CATCHES, '-Wall', '-Wextra', '-Werror');
  });

  test('installs its own headers and none of ours, and exports only its own functions', () => {
    expect(listFiles(`${prefix}/include`)).toEqual(['my_lib/error.hpp', 'my_lib/my_lib.hpp']);
    const symbols = succeed('nm', ['-C', '--dynamic', '--defined-only', `${prefix}/lib/libmy_lib.so`]).stdout;
    expect(symbols.match(/(?<= T )[^_(][^(\n]*/g).sort()).toEqual([
      'my_lib::saxpy',
      'my_lib::saxpy_async',
      'my_lib::synchronize',
    ]);
    expect(symbols).not.toContain('cuguard');
    expect(cuguard(['generate', '--check'], { cwd }).stdout).toContain('generated/my_lib_guard is up to date');
  });

  test('has the sources of its subfolders, with their extended lambdas', () => {
    expectNestedSourcesIn(`${prefix}/lib/libmy_lib.so`);
  });

  test('is found by a project that never enables CUDA', () => {
    expect(ctest('-R', 'package.build')).toContain('100% tests passed');
    expect(readFileSync(`${cwd}/build/${preset}/user/CMakeCache.txt`, 'utf8')).not.toMatch(/CUDA/);
  });

  test('passes its tests', (context) => {
    needDevice(context);
    expect(ctest().match(/\S+(?= \.+ +Passed)/g)).toEqual(['saxpy', 'package.install', 'package.build', 'package.run']);
    expect(catcher()).toMatchObject({ exit: 0, output: '7\n' });
  });

  if (preset === 'default') {
    test("works on its user's stream and memory", (context) => {
      skipWithoutGpu(context);
      const program = user('nvcc', 'main.cu', QUEUES, '-I', generated('--libraries', 'runtime'));
      needGpu(context);
      expect(program()).toMatchObject({ exit: 0, output: '' });
    });

    test('links as a static library too', () => {
      cmake('--preset', preset, '-DBUILD_SHARED_LIBS=OFF');
      cmake('--build', '--preset', preset, '--target', 'my_lib');
      expect(ctest('-R', 'package')).toContain('100% tests passed');
      expect(succeed('ldd', [`${cwd}/build/default/user/example`]).stdout).not.toContain('my_lib');
      cmake('--preset', preset, '-DBUILD_SHARED_LIBS=ON');
    });
  }

  test('throws its own error for a bad index, and that fails its tests', (context) => {
    if (preset !== 'cpu') skipWithoutGpu(context);
    const line = plantBadIndex(`${cwd}/src/saxpy.cu`);
    install();
    needDevice(context);
    expect(catcher().stdout).toMatch(
      new RegExp(
        `^out_of_bounds cudaErrorAssert 1, 3 of 3 at ${line}\ncuguard: .* saxpy_kernel\n.*\n.*saxpy.cu:${line},`,
      ),
    );
    expect(run('ctest', ['--preset', preset], { cwd }).stdout).toContain('2 tests failed out of 4');
  });
});

test('two libraries can be subdirectories of one project', () => {
  const cwd = scratch();
  for (const name of ['one', 'two']) expect(cuguard(['new', name, '--template', 'library'], { cwd }).exit).toBe(0);
  writeFileSync(`${cwd}/main.cpp`, '');
  writeFileSync(
    `${cwd}/CMakeLists.txt`,
    `cmake_minimum_required(VERSION 3.24)\nproject(user CXX)\nadd_subdirectory(one)\nadd_subdirectory(two)
    add_executable(user main.cpp)\ntarget_link_libraries(user one::one two::two)`,
  );
  expect(run('cmake', ['-B', 'build', '-DCUGUARD_CPU=ON'], { cwd, env })).toMatchObject({ exit: 0, stderr: '' });
});
