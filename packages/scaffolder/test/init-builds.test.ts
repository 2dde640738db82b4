// Builds repositories whose sources include the headers, as they do once they have been audited.
import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { CUGUARD, cudaInclude, needProgram, scratch, succeed } from '@cuguard/tools/testing';
import { describe, expect, test } from 'vitest';
import { editBuilds, init } from './support.ts';

const C_PROGRAM = '#include <cuguard/check.h>\nint main(void) { CUGUARD_CHECK(cudaFree(0)); }\n';

// The headers themselves are compiled by other tests, and take seconds.
const probe = (standard) => `#if !__has_include(<cuguard/check.hpp>) || __cplusplus != ${standard}\n#error\n#endif\n`;

test('CMake: every target gets the headers, and those that use CUDA get at least C++17 and the runtime once', async () => {
  const cwd = path.join(
    scratch({
      'my app/CMakeLists.txt': `cmake_minimum_required(VERSION 3.18)
        project(app C CXX)
        set(CMAKE_CXX_STANDARD 11)
        add_subdirectory(gpu)
        add_library(old STATIC at17.cpp)
        target_include_directories(old PRIVATE "${cudaInclude()}")
        add_library(no_cuda STATIC at11.cpp)
        add_library(new STATIC at20.cpp)
        target_include_directories(new PRIVATE "${cudaInclude()}")
        set_target_properties(new PROPERTIES CXX_STANDARD 20)
        unset(CMAKE_CXX_STANDARD)
        add_library(flagged STATIC at20.cpp)
        target_link_libraries(flagged PRIVATE passes_on)
        target_compile_options(flagged PRIVATE -std=c++20)
        install(TARGETS old new EXPORT ours DESTINATION lib)
        install(EXPORT ours DESTINATION lib)
        export(EXPORT ours FILE ours.cmake)`,
      'my app/gpu/CMakeLists.txt': `set(CMAKE_CUDA_STANDARD 14)
        enable_language(CUDA)
        find_package(CUDAToolkit REQUIRED)
        add_library(kernels STATIC at17.cu)
        add_library(driver INTERFACE IMPORTED)
        add_library(CUDA::only_driver ALIAS driver)
        include_directories(\${CUDAToolkit_INCLUDE_DIRS})
        add_executable(driver_only main.c)
        target_link_libraries(driver_only CUDA::only_driver)
        add_library(passes_on INTERFACE)
        target_link_libraries(passes_on INTERFACE $<BUILD_INTERFACE:CUDA::cudart>)
        add_executable(shared_runtime main.c)
        target_link_libraries(shared_runtime PRIVATE CUDA::only_driver passes_on)`,
      'my app/at11.cpp': probe(201103),
      'my app/at17.cpp': probe(201703),
      'my app/at20.cpp': probe(202002),
      'my app/gpu/at17.cu': probe(201703),
      'my app/gpu/main.c': C_PROGRAM,
    }),
    'my app',
  );
  await init(cwd, { out: 'third party', prefix: 'cuguard' });
  const flags = ['-DCMAKE_CUDA_ARCHITECTURES=75', '-DCUGUARD_EXECUTABLE=OFF', '-G', 'Unix Makefiles'];
  expect(succeed('cmake', ['-B', 'build', ...flags], { cwd }).stderr).toBe('');
  succeed('cmake', ['--build', 'build'], { cwd });
  const linkOf = (target) => readFileSync(path.join(cwd, `build/gpu/CMakeFiles/${target}.dir/link.txt`), 'utf8');
  expect(linkOf('driver_only')).toContain('libcudart_static.a');
  expect(linkOf('shared_runtime')).not.toContain('libcudart_static.a');
});

test("CMake: a library's users build as before, and get nothing of ours from it", async () => {
  const cwd = scratch({
    'CMakeLists.txt': `cmake_minimum_required(VERSION 3.24)
      project(user CXX)
      add_subdirectory(lib)
      add_executable(user main.cpp)
      target_link_libraries(user mylib)`,
    'main.cpp': '#include <mylib/wait.h>\n#if __has_include(<cuguard/check.h>)\n#error\n#endif\nint main() {}\n',
    'lib/CMakeLists.txt': `project(mylib CXX)
      add_library(mylib src/a.cpp)
      target_include_directories(mylib PUBLIC src "${cudaInclude()}")
      install(FILES src/mylib/wait.h DESTINATION include/mylib)`,
    'lib/src/a.cpp': probe(201703),
    'lib/src/mylib/wait.h': '#include <cuda_runtime_api.h>\n',
  });
  await init(path.join(cwd, 'lib'));
  succeed('cmake', ['-B', 'build', '-DCUGUARD_EXECUTABLE=OFF'], { cwd });
  succeed('cmake', ['--build', 'build'], { cwd });
});

describe.for(process.env.CUGUARD_TEST_CMAKES?.split(':') ?? ['cmake'])('with %s', (cmake) => {
  // Each way of using CUDA, as a project writes it when CUDA is an option.
  const WAYS = {
    'the language': 'if(USE_CUDA)\n enable_language(CUDA)\nendif()\ntarget_sources(p PRIVATE k.cu)',
    'a library': 'target_link_libraries(p PRIVATE barracuda "$<$<BOOL:${USE_CUDA}>:m;cublas>")',
    'its headers': `target_include_directories(p PRIVATE "$<$<BOOL:\${USE_CUDA}>:${cudaInclude()}>")`,
    'a flag': `if(USE_CUDA)\n set(CMAKE_CXX_FLAGS "-I${cudaInclude()}")\nendif()`,
  };

  test.for(Object.keys(WAYS))('a build with CUDA off is untouched, and one that has %s is served', async (way) => {
    const cwd = scratch({
      'CMakeLists.txt': `cmake_minimum_required(VERSION 3.14)
        project(p CXX)
        option(USE_CUDA "" OFF)
        set(CMAKE_CXX_STANDARD 11)
        add_library(p a.cpp)
        ${WAYS[way]}`,
      'a.cpp': '',
      'k.cu': '',
    });
    const configure = (...flags) => {
      const usual = ['-G', 'Ninja', '-DCMAKE_EXPORT_COMPILE_COMMANDS=ON', `-DCUGUARD_EXECUTABLE=${CUGUARD}`];
      const { output } = succeed(cmake, ['-S.', '-Bbuild', '--no-warn-unused-cli', ...usual, ...flags], { cwd });
      return {
        output: output.replace(/ \([\d.]+s\)/g, ''),
        commands: readFileSync(path.join(cwd, 'build/compile_commands.json'), 'utf8'),
        targets: succeed('ninja', ['-C', 'build', '-t', 'targets'], { cwd }).stdout,
      };
    };
    configure();
    const before = configure();
    await init(cwd);
    expect(configure()).toEqual(before);

    writeFileSync(path.join(cwd, 'a.cpp'), probe(201703));
    writeFileSync(path.join(cwd, 'k.cu'), '#if !__has_include(<cuguard/check.h>)\n#error\n#endif\n');
    configure('-DUSE_CUDA=ON', '-DCMAKE_CUDA_ARCHITECTURES=75');
    succeed(cmake, ['--build', 'build'], { cwd });
  });
});

test("Make: gcc, nvcc and sub-makes find the headers, and the repository's include folder hides nothing", async () => {
  const outer = scratch({
    'my app/Makefile': [
      'ifdef GPU',
      `export CPPFLAGS += -I$(CUDA)/include`,
      'endif',
      'gpu:\n\tcd src && nvcc $(FLAGS) -E a.cu -o a.ii\n\t$(MAKE) -C host',
      'cpu:\n\t$(CC) $(CPPFLAGS) -c cpu.c\n',
    ]
      .join('\n')
      .replaceAll('\n', '\r\n'),
    'my app/include/endian.h': '#error this hides the header of the C library\n',
    'my app/cpu.c': '#include <stdlib.h>\n',
    'my app/src/a.cu': probe(201703),
    'my app/host/Makefile': 'main.o:\n',
    'my app/host/main.c': C_PROGRAM,
  });
  const make = (...args) => succeed('make', ['-C', 'my app', ...args], { cwd: outer });
  const before = make('cpu');
  const plan = await init(path.join(outer, 'my app'), { out: 'a #b' });
  expect(plan.changes.map((change) => change.path)).toEqual(['cuguard.json', 'Makefile']);
  expect(make('cpu')).toEqual(before);
  expect(make('GPU=1', 'FLAGS=-std=c++17', `CUDA=${path.dirname(cudaInclude())}`).stderr).toBe('');
});

test('Make: flags that a recipe puts in quotes still work, in a folder with an awkward name', async () => {
  const outer = scratch({
    "bo's app/Makefile": `CFLAGS = -I$(CUDA)/include\na.ii:\n\tnvcc --compiler-options "$(CFLAGS)" -E a.cu -o $@\n`,
    "bo's app/a.cu": probe(201703),
  });
  const cwd = path.join(outer, "bo's app");
  await init(cwd);
  expect(succeed('make', [`CUDA=${path.dirname(cudaInclude())}`], { cwd }).stderr).toBe('');
});

describe('setup.py still runs, and its extension gets the headers first', () => {
  const TORCH = `def CUDAExtension(name, sources, **more):
    folders = more.get("include_dirs") or []
    print(*folders, sep="\\n")\n`;

  test.for([
    ['', 'None', []],
    ['dirs = None', 'dirs', []],
    ['dirs = ("a", "b")', 'dirs', ['a', 'b']],
    ['', '("a",)', ['a']],
    ['', '["a"] if False else None', []],
    ['from platform import system as os', '[os()]', ['Linux']],
    ['import platform as os', '[os.system()]', ['Linux']],
    ['from settings import *', '[os]', ['mine']],
    ['import os\nfrom settings import os', '[os]', ['mine']],
    ['import os\nos = "mine"', '[os]', ['mine']],
    ['from os import sep\nimport os.path as osp', '[sep]', ['/']],
  ])('after %j, with include_dirs=%s', ([lines, value, folders], context) => {
    needProgram(context, 'python3');
    const cwd = scratch({
      'torch.py': TORCH,
      'settings.py': 'os = "mine"\n',
      'setup.py': `from torch import CUDAExtension\n${lines}\nCUDAExtension("a", ["a.cu"], include_dirs=${value})\n`,
    });
    expect(editBuilds(cwd).steps).toEqual([]);
    const { stdout } = succeed('python3', ['setup.py'], { cwd });
    expect(stdout.trimEnd().split('\n')).toEqual([path.join(cwd, 'include'), ...folders]);
  });
});
