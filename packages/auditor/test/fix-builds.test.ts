// The files that --fix must leave alone, or check only with a macro that every build of them has.
import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { audit } from '@cuguard/auditor';
import { generated, scratch } from '@cuguard/tools/testing';
import { describe, expect, test } from 'vitest';
import { FREE, LAUNCH, MUST, declinedFor, ours } from './fix-support.ts';
import { expectFixed, inFunction } from './support.ts';

const UNCHECKED = inFunction('k<<<1, 1>>>(p);');
const FIXED = ours('cuguard.cuh') + inFunction(LAUNCH);
const followedBy = (statement) => inFunction(`k<<<1, 1>>>(p);⟦\n${statement};⟧`);
const FOLLOWED = followedBy('MUST(cudaGetLastError())');
const own = { macro: ['MUST'] };

describe("other people's code", () => {
  test.each([
    ['that .gitmodules lists', { '.gitmodules': '[submodule "a"]\r\n\tpath = my lib\r\n' }],
    ['that is a clone of its own', { '.git/HEAD': '', 'my lib/.git': 'gitdir: ../.git/modules/a' }],
  ])('is not edited in a submodule %s', (_, files) => {
    const submodule = { ...files, 'my lib/src/a.cu': MUST + UNCHECKED };
    expect(declinedFor(/my lib, which is another repository/, { ...submodule, 'b.cu': FIXED })).toBe(1);
    expect(declinedFor(/another repository/, submodule, own)).toBe(1);
    expect(audit({ cwd: path.join(scratch(submodule), 'my lib'), fix: true }).edits).toHaveLength(1);
  });

  test.each([{ 'third_party/a.cu': UNCHECKED }, { 'tool/a.cu': UNCHECKED, 'tool/cuguard.json': '{}' }])(
    'does not get our headers, which its build lacks: %j',
    (files) => {
      expect(declinedFor(/a project of its own/, files)).toBe(1);
    },
  );
});

describe('a public header', () => {
  const WAIT = 'inline void wait(cudaStream_t s) { cudaStreamSynchronize(s); }\n';
  const LIBRARY = 'add_library(mylib src/a.cu)\n';

  test.each([
    ['CMakeLists.txt', `${LIBRARY}target_include_directories(mylib PUBLIC src)\n`],
    ['CMakeLists.txt', `${LIBRARY}install(FILES src/mylib/wait.h DESTINATION include/mylib)\n`],
    ['src/CMakeLists.txt', 'install(DIRECTORY mylib DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})\n'],
    ['CMakeLists.txt', `${LIBRARY}target_sources(mylib PUBLIC FILE_SET HEADERS FILES src/mylib/wait.h)\n`],
    ['Makefile', 'install:\n\tcp -r src/mylib $(PREFIX)/include\n'],
    ['include/all.h', '#include <mylib/wait.h>\n'],
  ])('does not get ours, but a source does, given %s with %j', (name, text) => {
    expect(declinedFor(/this header is public/, { [name]: text, 'src/mylib/wait.h': WAIT, 'src/a.cu': FIXED })).toBe(1);
  });

  test.each([
    `${LIBRARY}target_include_directories(mylib PRIVATE src)\ninstall(TARGETS mylib)\n# install(FILES wait.h)\n`,
    'add_executable(app src/a.cu)\ntarget_include_directories(app PUBLIC src)\n',
  ])('is not made by %j', (text) => {
    expectFixed({ 'CMakeLists.txt': text, 'src/wait.cuh': FIXED });
  });

  test('may use what it includes already, and nothing more', () => {
    expectFixed({ 'include/a.cuh': `#include <cuguard/check.hpp>\n${inFunction(FREE)}` });
    expectFixed({ 'include/must.h': MUST, 'include/a.cuh': `#include "must.h"\n${FOLLOWED}` }, own);
    expect(declinedFor(/may lack "..\/src\/must.h"/, { 'src/must.h': MUST, 'include/a.cuh': UNCHECKED }, own)).toBe(1);
  });
});

describe('a file that is also built for HIP', () => {
  const shim = (...names) =>
    `#ifdef AMD\n#include <hip/hip_runtime.h>\n${names.map((name) => `#define cuda${name} hip${name}\n`).join('')}#endif\n${MUST}`;

  test.each([
    ['through a header', { 'gpu.h': shim('Free'), 'a.cu': `#include "gpu.h"\n${UNCHECKED}` }],
    ['through what includes it', { 'a.cuh': UNCHECKED, 'b.cpp': '#include <hip/hip_runtime.h>\n#include "a.cuh"\n' }],
    ['by a condition', { 'a.cu': `#if defined(USE_ROCM)\nint wide;\n#endif\n${UNCHECKED}` }],
    ['by PyTorch', { 'setup.py': 'if torch.version.hip: pass\n', 'csrc/a.cu': UNCHECKED }],
    ['by a script', { 'hipify.sh': '', 'src/a.cu': UNCHECKED }],
  ])('does not get our headers: %s', (_, files) => {
    expect(declinedFor(/also built for HIP/, files)).toBe(1);
  });

  test('is not every file beside it', () => {
    expectFixed({ 'amd.cpp': '#include <hip/hip_runtime.h>\n', 'a.cu': `#ifdef CHIP\n#endif\n`, 'b.cu': FIXED });
  });

  test("gets the repository's own check, if that has all that it needs", () => {
    const free = `#include "gpu.h"\nvoid a() { ⟦MUST(⟧cudaFree(p)⟦)⟧; }\n`;
    expectFixed({ 'gpu.h': shim('Free', 'GetLastError'), 'a.cu': free + FOLLOWED }, own);
    expect(declinedFor(/but not cudaGetLastError/, { 'gpu.h': shim('Free'), 'a.cu': free + UNCHECKED }, own)).toBe(1);
  });
});

describe("a source for PyTorch's load()", () => {
  const IMPORT = 'from torch.utils.cpp_extension import load\n';

  test.each([
    ['pkg/__init__.py', `${IMPORT}_C = load(name="c", sources=all_sources())\n`],
    ['tools/jit.py', 'import torch.utils.cpp_extension as jit\njit.load("c", glob("../pkg/csrc/*.cu"))\n'],
  ])('does not get our headers, given %s', (name, text) => {
    const files = { [name]: text, 'pkg/csrc/a.cu': '#include "b.cuh"\n', 'common/b.cuh': UNCHECKED, 'app/c.cu': FIXED };
    expect(declinedFor(/load\(\) in .*\.py may build it/, files)).toBe(1);
  });

  test.each([
    `${IMPORT}load("c", ["a.cu"], extra_include_paths=[CUGUARD_INCLUDE])\n`,
    'from torch.utils.cpp_extension import CUDAExtension\nsettings = json.load(file)\n',
  ])('is not one beside %j', (text) => {
    expectFixed({ 'build.py': text, 'a.cu': FIXED });
  });
});

describe('a check from outside the repository', () => {
  const [C10, TORCH] = ['#include <c10/cuda/CUDAException.h>\n', '#include <torch/extension.h>\n'];
  const LAUNCH_CHECK = 'C10_CUDA_KERNEL_LAUNCH_CHECK';

  test.each([
    [['C10_CUDA_CHECK'], 'C10_CUDA_CHECK(cudaGetLastError())'],
    [[LAUNCH_CHECK], `${LAUNCH_CHECK}()`],
    [[LAUNCH_CHECK, 'C10_CUDA_CHECK'], `${LAUNCH_CHECK}()`],
  ])('%j follows a launch, and brings its header', (macro, statement) => {
    expectFixed({ 'a.cu': C10 + followedBy(statement), 'b.cu': `${TORCH}⟦${C10}⟧${followedBy(statement)}` }, { macro });
  });

  test("of PyTorch's knows its library", () => {
    const text = `${TORCH}⟦#include <ATen/cuda/Exceptions.h>\n⟧${inFunction('⟦TORCH_CUDABLAS_CHECK(⟧cublasSetStream(h, s)⟦)⟧;')}`;
    expectFixed(text, { macro: ['TORCH_CUDABLAS_CHECK'] });
    expect(() => expectFixed(text.replace(/⟦[^]*?⟧/g, ''), { macro: ['cufft=C10_CUDA_CHECK'] })).toThrow(
      /not for cufft/,
    );
  });

  test.each(['', `#ifdef WITH_TORCH\n${TORCH}#endif\n`, '#include <torch/csrc/stable/tensor.h>\n'])(
    "of PyTorch's is not used after only %j",
    (includes) => {
      expect(declinedFor(/may be built without PyTorch/, includes + UNCHECKED, { macro: ['C10_CUDA_CHECK'] })).toBe(1);
    },
  );

  test('needs its header named, except in a file that uses it', () => {
    const user = `void a() { RAFT_CUDA_TRY(cudaFree(p)); ⟦RAFT_CUDA_TRY(⟧cudaFree(q)⟦)⟧; }`;
    expect(declinedFor(/RAFT_CUDA_TRY@HEADER/, { 'a.cu': user, 'b.cu': UNCHECKED }, { macro: ['RAFT_CUDA_TRY'] })).toBe(
      1,
    );
    const text = `⟦#include <raft/util.hpp>\n⟧${followedBy('RAFT_CUDA_TRY(cudaGetLastError())')}`;
    expectFixed(text, { macro: ['RAFT_CUDA_TRY@raft/util.hpp'] });
  });
});

describe('a check without arguments', () => {
  test.each([
    [`${MUST}#define TEST() MUST(cudaGetLastError())\n`, 'TEST', 'TEST()'],
    [`${MUST}#define TEST MUST(cudaPeekAtLastError())\n`, 'TEST', 'TEST'],
    ['void test(int line = 0) { if (cudaGetLastError()) abort(); }\n', 'launch=test', 'test()'],
    ['void a() { LAUNCH_CHECK(); }\n', 'LAUNCH_CHECK', 'LAUNCH_CHECK()'],
  ])('follows a launch, given %j', (definition, choice, statement) => {
    const text = `${definition}${followedBy(statement)}void b() { cudaFree(p); }`;
    expect(declinedFor(/no macro was given/, text, { macro: [choice] })).toBe(1);
  });

  test('is written once, even if the audit does not know it', () => {
    expectFixed(`⟦#include <after.h>\n⟧${followedBy('AFTER()')}`, { macro: ['launch=AFTER@after.h'] });
  });

  test.each([
    ['#define WAIT() cudaDeviceSynchronize()\n', 'WAIT', /does not read the last error/],
    [MUST, 'launch=MUST', /needs an argument/],
  ])('is not %j', (definition, choice, message) => {
    expect(() => expectFixed(definition, { macro: [choice] })).toThrow(message);
  });
});

test('headers from before the launch check count as missing', () => {
  const include = generated();
  const cwd = scratch({ 'a.cu': UNCHECKED, 'cuguard.json': JSON.stringify({ out: include }) });
  expect(audit({ cwd, fix: true }).lacksHeaders).toBe(false);
  writeFileSync(path.join(include, 'cuguard/cuguard.cuh'), '#define CUGUARD_LAUNCH(...)\n');
  expect(audit({ cwd, fix: true }).lacksHeaders).toBe(true);
});

describe('a build with an older standard', () => {
  const WAIT = 'void wait(void) { cudaDeviceSynchronize(); }\n';

  test.each([
    ['Makefile', 'NVCCFLAGS = -std=c++14\n', 'a.cu', /Makefile, change -std=c\+\+14 to -std=c\+\+17/],
    ['CMakeLists.txt', 'set(STD 11)\nlist(APPEND CUDA_NVCC_FLAGS "-std=c++${STD}")\n', 'a.cu', /STD from 11 to 17/],
    ['Makefile', 'STD ?= c++11\nFLAGS = -std=$(STD)\n', 'a.cu', /STD from c\+\+11 to c\+\+17/],
    ['Makefile', 'CFLAGS = -std=gnu89\n', 'a.c', /change -std=gnu89 to C99/],
    ['CMakeLists.txt', 'set(CMAKE_C_STANDARD 90)\n', 'a.c', /C_STANDARD 90/],
  ])('keeps our headers out, given %s with %j', (name, text, source, reason) => {
    expect(declinedFor(reason, { [name]: text, [`src/${source}`]: WAIT })).toBe(1);
  });

  test.each([
    ['Makefile', 'include Makefile.config', 'Makefile.config'],
    ['src/Makefile', '-include $(TOP)/common/flags.mk', 'common/flags.mk'],
    ['CMakeLists.txt', 'include("cmake/Cuda.cmake")', 'cmake/Cuda.cmake'],
    ['CMakeLists.txt', 'INCLUDE(Cuda)', 'cmake/Cuda.cmake'],
  ])('is found through %s with %j, and only if that includes it', (name, line, included) => {
    const flags = { [included]: 'FLAGS = -std=c++14\n' };
    expect(declinedFor(`${included}, change -std=c++14`, { ...flags, [name]: line, 'src/a.cu': WAIT })).toBe(1);
    expectFixed({ ...flags, [name]: `# ${line}`, 'src/a.cu': FIXED });
  });

  test('is not given as the reason for a site that would be left anyway', () => {
    const files = { Makefile: 'FLAGS = -std=c++14\n', 'a.cu': 'struct A { ~A() { cudaFree(p); } };' };
    expect(declinedFor(/destructor/, files)).toBe(1);
  });

  test('is found in a shell script that calls nvcc', () => {
    expect(declinedFor(/build.sh, change/, { 'build.sh': 'nvcc -std=c++14 a.cu', 'a.cu': WAIT })).toBe(1);
    expectFixed({ 'tools.sh': 'g++ -std=c++14 tool.cpp', 'a.cu': FIXED });
  });

  test.each(['# -std=c++11\n', 'CFLAGS = -std=gnu89\n', 'STD = 20\nFLAGS = -std=c++$(STD)\n'])('is not %j', (text) => {
    expectFixed({ Makefile: text, 'a.cu': FIXED });
  });
});

test('our headers are kept from a global that has a name of the standard library, if that is used whole', () => {
  for (const global of ['typedef unsigned char byte;', 'struct mutex {};', 'float *data, *out;', 'int rank = 0;']) {
    expect(declinedFor(/ambiguous/, `using namespace std;\n${global}\n${UNCHECKED}`)).toBe(1);
    expectFixed(`${ours('cuguard.cuh')}${global}\n${inFunction(LAUNCH)}`);
  }
  expectFixed(`${ours('cuguard.cuh')}using namespace std;\nvoid a(int size) { int count = 0; ${LAUNCH} }`);
});
