// An application and its dependency both use cuguard, and each must be compiled with its own copy of the headers.
import { appendFileSync } from 'node:fs';
import path from 'node:path';
import { CUGUARD, cudaInclude, run, scratch, succeed } from '@cuguard/tools/testing';
import { expect, test } from 'vitest';
import { init } from './support.ts';

const ADD = 'add_subdirectory(third_party/lib)';
const FETCH = `include(FetchContent)
  FetchContent_Declare(lib URL "\${CMAKE_SOURCE_DIR}/third_party/lib")
  FetchContent_MakeAvailable(lib)`;

const INCLUDE = 'include(include/cuguard/cuguard.cmake)';
const ALL = `${INCLUDE}\ncuguard_generate(cuguard_headers ALL_TARGETS)`; // as cuguard 0.1.0's init wrote it
const LINKED = `${INCLUDE}\ncuguard_generate(cuguard_headers)`;

// Each target can see the other's include folder, as it can when public headers are there too.
const APP = `include_directories("${cudaInclude()}")
  add_executable(app main.cpp)
  target_link_libraries(app PRIVATE lib)`;
const LIB = `add_library(lib lib.cpp)
  target_include_directories(lib PUBLIC include "${cudaInclude()}")`;

const listOf = (name, lines) =>
  ['cmake_minimum_required(VERSION 3.24)', `project(${name} CXX)`, ...lines, ''].join('\n');

async function adopt(app, lib, { prefix = 'cuguard', sources = {} } = {}) {
  const cwd = scratch({
    'CMakeLists.txt': listOf('app', app),
    'main.cpp': '#include <cuguard/owner.h>\n#ifndef OF_APP\n#error\n#endif\nint main() {}\n',
    'third_party/lib/CMakeLists.txt': listOf('lib', lib),
    'third_party/lib/lib.cpp': `#include <${prefix}/owner.h>\n#ifndef OF_LIB\n#error\n#endif\n`,
    'include/cuguard/owner.h': '#define OF_APP\n',
    [`third_party/lib/include/${prefix}/owner.h`]: '#define OF_LIB\n',
    ...sources,
  });
  await init(path.join(cwd, 'third_party/lib'), { prefix });
  await init(cwd);
  return cwd;
}

function build(cwd, ...flags) {
  const usual = ['-G', 'Ninja', '-DCUGUARD_EXECUTABLE=OFF'];
  const configured = succeed('cmake', ['-B', 'build', ...usual, ...flags], { cwd });
  expect(configured.stderr).toBe('');
  return configured.stdout + succeed('cmake', ['--build', 'build'], { cwd }).stdout;
}

const linking = (target) => `target_link_libraries(${target} PUBLIC cuguard_headers)`;

test.for([
  ['after init in each', [ADD, APP], [LIB]],
  ['through FetchContent', [FETCH, APP], [LIB]],
  ["where the dependency inherits the application's folder", ['include_directories(include)', ADD, APP], [LIB]],
  ["where the application names the dependency's", ['include_directories(third_party/lib/include)', ADD, APP], [LIB]],
  ["with one target's name, the application first", [ALL, ADD, APP], [ALL, LIB]],
  ["with one target's name, the dependency first", [ADD, ALL, APP], [ALL, LIB]],
  ['by linking that name, the application first', [LINKED, ADD, APP, linking('app')], [LINKED, LIB, linking('lib')]],
  ['by linking that name, the dependency first', [ADD, LINKED, APP, linking('app')], [LINKED, LIB, linking('lib')]],
  ['with the dependency between include() and the call', [INCLUDE, ADD, APP, 'cuguard_generate(ALL_TARGETS)'], [LIB]],
])('each has its own headers %s', async ([, app, lib]) => {
  expect(build(await adopt(app, lib))).toContain('Linking CXX executable app');
});

test("each copy runs its own CMake code, which another version's may not replace", async () => {
  const cwd = await adopt([ALL, ADD, APP], [LIB]);
  const owners = { app: '.', lib: 'third_party/lib' };
  for (const [owner, folder] of Object.entries(owners)) {
    appendFileSync(
      path.join(cwd, folder, 'include/cuguard/cuguard.cmake'),
      `function(_cuguard_use_17 target language)\n  message(STATUS "\${target} by the code of ${owner}")\nendfunction()\n`,
    );
  }
  expect(new Set(build(cwd).match(/\w+ by the code of \w+/g))).toEqual(
    new Set(['app by the code of app', 'lib by the code of lib']),
  );
});

test("a dependency's copy is kept up to date only by the version that wrote it", async () => {
  const cwd = await adopt([ADD, APP], [LIB]);
  const updates = (command) => build(cwd, `-DCUGUARD_EXECUTABLE=${command}`).match(/(?<=Updating the headers in ).*/g);
  const [app, lib] = ['include/cuguard', 'third_party/lib/include/cuguard'].map((folder) => path.join(cwd, folder));
  const newer = scratch({ cuguard: `#!/bin/sh\n[ "$1" = --version ] && echo 99.0.0 || '${CUGUARD}' "$@"\n` });
  expect(new Set(updates(`${newer}/cuguard`))).toEqual(new Set([app]));
  expect(updates(CUGUARD)).toContain(lib);
});

test.for(['cuguard', 'acme'])(
  'on the CPU backend, a dependency with the prefix %s keeps its own policy',
  async (prefix) => {
    const check = `${prefix.toUpperCase()}_CHECK(cudaSetDevice(99))`;
    const cwd = await adopt(
      [ADD, 'add_executable(app main.cu)', 'target_link_libraries(app PRIVATE lib)'],
      ['add_library(lib lib.cu)'],
      {
        prefix,
        sources: {
          'main.cu': `#include <cuguard/check.hpp>
          void fail_in_lib();
          int main() {
            try { CUGUARD_CHECK(cudaSetDevice(99)); } catch (const cuguard::error&) { std::fputs("caught\\n", stderr); }
            try { fail_in_lib(); } catch (...) {}
          }`,
          'third_party/lib/lib.cu': `#include <${prefix}/check.hpp>\nvoid fail_in_lib() { ${check}; }`,
          'third_party/lib/cuguard.json': JSON.stringify({
            prefix,
            onFailure: 'abort',
            libraries: ['runtime', 'cublas'],
          }),
        },
      },
    );
    build(cwd, '-DCUGUARD_CPU=ON');
    expect(run('build/app', [], { cwd })).toMatchObject({
      exit: 'SIGABRT',
      stderr: expect.stringMatching(/^caught\n.*lib\.cu/s),
    });
  },
);
