// Builds repositories whose sources include the headers, as they do once they have been audited.
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { cudaInclude, scratch, succeed } from '@cuguard/tools/testing';
import { expect, test } from 'vitest';
import { init } from './support.ts';

const C_PROGRAM = '#include <cuguard/check.h>\nint main(void) { CUGUARD_CHECK(cudaFree(0)); }\n';

// The headers themselves are compiled by other tests, and take seconds.
const probe = (standard) => `#if !__has_include(<cuguard/check.hpp>) || __cplusplus != ${standard}\n#error\n#endif\n`;

test('CMake: every target gets the headers, at least C++17, and the runtime once', async () => {
  const cwd = path.join(
    scratch({
      'my app/CMakeLists.txt': `cmake_minimum_required(VERSION 3.18)
        project(app C CXX)
        set(CMAKE_CXX_STANDARD 11)
        add_subdirectory(gpu)
        add_library(old STATIC at17.cpp)
        add_library(new STATIC at20.cpp)
        set_target_properties(new PROPERTIES CXX_STANDARD 20)
        unset(CMAKE_CXX_STANDARD)
        add_library(flagged STATIC at20.cpp)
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

test('Make: gcc, nvcc and sub-makes find the headers, whatever the path and the command line', async () => {
  const outer = scratch({
    'my app/Makefile': `all:\r\n\tnvcc $(FLAGS) -E a.cu -o a.ii\r\n\t$(MAKE) -C host\r\n`,
    'my app/a.cu': `#include <theirs.h>\n${probe(201703)}`,
    'my app/host/Makefile': 'main.o:\n',
    'my app/host/main.c': C_PROGRAM,
    'elsewhere/theirs.h': '',
  });
  const plan = await init(path.join(outer, 'my app'), { out: "a $(b) #'c" });
  expect(plan.changes.map((change) => change.path)).toEqual(['cuguard.json', 'Makefile']);
  const env = { CPATH: path.join(outer, 'elsewhere') };
  const args = ['-C', 'my app', 'FLAGS=-std=c++17', `CFLAGS=-I${cudaInclude()}`];
  expect(succeed('make', args, { cwd: outer, env }).stderr).toBe('');
});
