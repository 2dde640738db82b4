// COMPILED, with which CMake builds the runtime once.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { listFiles } from '@cuguard/core';
import { cudaInclude, cuguard, run, scratch, succeed } from '@cuguard/tools/testing';
import { expect, test } from 'vitest';
import { init } from './support.ts';

const failing = (name) => `#include <cuguard/check.hpp>\nvoid ${name}() { CUGUARD_CHECK(cudaErrorInvalidValue); }\n`;
const MAIN = `#include <cstdio>
  #include <exception>
  void fail();
  int main() { try { fail(); } catch (const std::exception& failure) { std::puts(failure.what()); } }`;

// CMake warns of a -D that a project does not use, but not of an entry in an initial cache.
const SETTINGS = 'set(CUGUARD_EXECUTABLE OFF CACHE STRING "")\nset(CMAKE_CUDA_ARCHITECTURES 75 CACHE STRING "")';

function build(cwd, ...flags) {
  const usual = ['-B', 'build', '-G', 'Ninja', '-C', path.join(scratch({ settings: SETTINGS }), 'settings')];
  expect(succeed('cmake', [...usual, ...flags], { cwd }).stderr).toBe('');
  return succeed('cmake', ['--build', 'build'], { cwd }).stdout;
}

const outputOf = (cwd, program) => run(path.join(cwd, program), []).stdout;
const hasOwnCopy = (cwd, object) =>
  succeed('nm', ['-C', '--defined-only', `build/CMakeFiles/${object}`], { cwd }).stdout.includes('::report::');

test('a scaffolded app has at most 30 generated files', () => {
  const cwd = scratch();
  expect(cuguard(['new', 'app', '--template', 'app'], { cwd }).exit).toBe(0);
  const files = listFiles(path.join(cwd, 'app/include/cuguard'));
  expect(files).toEqual(expect.arrayContaining(['cuguard.cpp', 'cpu/cuda_runtime.h']));
  expect(files.length).toBeLessThanOrEqual(30);
});

test.for(['CXX CUDA', 'CUDA'])(
  'after init in a project with the languages %s, every kind of target links, and an installed library is complete',
  async (languages) => {
    const cwd = scratch({
      'CMakeLists.txt': `cmake_minimum_required(VERSION 3.24)
        project(app LANGUAGES ${languages})
        set(CMAKE_POSITION_INDEPENDENT_CODE ON)
        foreach(kind STATIC SHARED OBJECT)
          add_library(lib\${kind}  \${kind} fail.cu)
          add_executable(with_\${kind} main.cu)
          target_link_libraries(with_\${kind} lib\${kind})
        endforeach()
        install(TARGETS libSTATIC libSHARED EXPORT all DESTINATION lib)
        install(EXPORT all DESTINATION lib)\n`,
      'fail.cu': failing('fail'),
      'main.cu': MAIN,
    });
    await init(cwd);
    expect(build(cwd).match(/Building .*_runtime\.cu/g)).toHaveLength(1);
    for (const kind of ['STATIC', 'SHARED', 'OBJECT']) {
      expect(outputOf(cwd, `build/with_${kind}`)).toContain('fail.cu:2');
      expect(hasOwnCopy(cwd, `lib${kind}.dir/fail.cu.o`), kind).toBe(kind === 'OBJECT');
    }
    succeed('cmake', ['--install', 'build', '--prefix', 'installed'], { cwd });
    expect(readFileSync(path.join(cwd, 'installed/lib/all.cmake'), 'utf8')).not.toContain('cuguard');
    succeed('nvcc', ['main.cu', 'installed/lib/liblibSTATIC.a', '-o', 'user'], { cwd });
    expect(outputOf(cwd, 'user')).toContain('fail.cu:2');
  },
);

// Each of these builds before init, and so must build after it.
test.for([
  ["nvcc's own flags for the whole directory", 'add_compile_options(--expt-relaxed-constexpr -lineinfo)'],
  ['a library that every later target links', 'add_library(ops SHARED ops.cu)\nlink_libraries(ops)'],
  ['a pattern that finds cuguard.cpp', 'file(GLOB_RECURSE more include/*.cpp)'],
  [
    'strict warnings, no exceptions and an old standard for C++',
    'set(CMAKE_CXX_FLAGS "-Weffc++ -Werror -fno-exceptions -std=c++11")',
  ],
  ['relocatable device code', 'set(CMAKE_CUDA_SEPARABLE_COMPILATION ON)\nset(CMAKE_CUDA_RESOLVE_DEVICE_SYMBOLS ON)'],
])('after init, a project with %s uses the runtime, and keeps its linker', async ([, lines]) => {
  const cwd = scratch({
    'CMakeLists.txt': `cmake_minimum_required(VERSION 3.24)\nproject(app CXX CUDA)\n${lines}
      add_executable(app main.cu fail.cu \${more})\n`,
    'ops.cu': '',
    'fail.cu': failing('fail'),
    'main.cu': MAIN,
  });
  await init(cwd);
  expect(build(cwd)).toContain(`Linking ${lines.includes('GLOB') ? 'CXX' : 'CUDA'} executable app`);
  expect(outputOf(cwd, 'build/app')).toContain('fail.cu:2');
  expect(hasOwnCopy(cwd, 'app.dir/fail.cu.o')).toBe(false);
});

test('after init, a precompiled header that a CUDA target shares with others is still valid', async () => {
  const cwd = scratch({
    'CMakeLists.txt': `cmake_minimum_required(VERSION 3.24)\nproject(app CXX)
      set(CMAKE_CXX_STANDARD 11)
      add_compile_options(-Werror)
      foreach(name maker with_cuda other)
        add_library(\${name} empty.cpp)
      endforeach()
      target_include_directories(with_cuda PRIVATE "${cudaInclude()}")
      target_precompile_headers(maker PRIVATE <cstddef>)
      target_precompile_headers(with_cuda REUSE_FROM maker)
      target_precompile_headers(other REUSE_FROM maker)\n`,
    'empty.cpp': '',
  });
  await init(cwd);
  expect(build(cwd)).toContain('libother.a');
});

test('a project that has no CUDA source builds no runtime', async () => {
  const cwd = scratch({
    'CMakeLists.txt': 'cmake_minimum_required(VERSION 3.24)\nproject(app CXX)\nadd_executable(app main.cpp)\n',
    'main.cpp': 'int main() {}',
  });
  await init(cwd);
  expect(build(cwd)).not.toContain('cuguard');
  expect(existsSync(path.join(cwd, 'build/app'))).toBe(true);
});

test("a dependency's flag does not reach a copy of another version, which stays header-only", () => {
  const call = (more) => `include(include/cuguard/cuguard.cmake)\ncuguard_generate(${more})`;
  const cwd = scratch({
    'CMakeLists.txt': `cmake_minimum_required(VERSION 3.24)\nproject(app CXX)\nadd_subdirectory(lib)\n${call('own')}
      add_executable(app main.cpp fail.cpp)
      target_link_libraries(app PRIVATE own lib)`,
    'lib/CMakeLists.txt': `${call('theirs COMPILED')}\nadd_library(lib lib.cpp)\ntarget_link_libraries(lib PUBLIC theirs)`,
    'lib/lib.cpp': failing('other'),
    'fail.cpp': failing('fail'),
    'main.cpp': MAIN,
  });
  for (const folder of ['.', 'lib']) cuguard(['generate', '--libraries', 'runtime'], { cwd: path.join(cwd, folder) });
  const settings = path.join(cwd, 'include/cuguard/detail/settings.h');
  writeFileSync(settings, readFileSync(settings, 'utf8').replace(/v\d+_\d+_\d+/g, 'v99_0_0'));
  build(cwd, '-DCUGUARD_CPU=ON');
  expect(outputOf(cwd, 'build/app')).toContain('fail.cpp:2');
  expect(hasOwnCopy(cwd, 'app.dir/fail.cpp.o')).toBe(true);
  expect(hasOwnCopy(cwd, '../lib/CMakeFiles/lib.dir/lib.cpp.o')).toBe(false);
});
