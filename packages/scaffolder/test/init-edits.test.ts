import { readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { scratch } from '@cuguard/tools/testing';
import { describe, expect, test } from 'vitest';
import { editBuilds } from './support.ts';

const containing = (...texts) => texts.map((text) => expect.stringContaining(text));

/** Also checks that a second run has nothing to edit. */
function edit(files, settings = {}, cudaSources = []) {
  const root = scratch(files);
  const result = editBuilds(root, settings, cudaSources);
  expect(editBuilds(root, settings, cudaSources)).toMatchObject({ edited: [], files: result.files });
  return result;
}

describe('CMake', () => {
  const CALL = 'include(include/cuguard/cuguard.cmake)\ncuguard_generate(ALL_TARGETS COMPILED)\n';
  const LINES = `\n# Gives the targets the cuguard headers. It does nothing in a build without CUDA.\n${CALL}`;

  // @ marks the place of our lines.
  test.for([
    'project(a)\nadd_executable(a a.cu)\n@',
    'if(A)\n  return()\nendif()\nproject(a)\nfunction(f)\n  return()\nendfunction()\n@',
    '# project(no)\n#[[\nproject(no)\n]]\nset(A "\nproject(no)\n" [=[ ) ]=])\nPROJECT (a # )\n  CUDA) # why\n@return()\n',
    'if(A)\n  project(a)\nelse()\n  project(b)\nendif()\n@return()\n',
    'project(a)\n# cuguard_generate(later)\n@',
  ])('the lines go last, or after project() if a return() could skip them, in %j', (marked) => {
    const { files, steps } = edit({ 'CMakeLists.txt': marked.replace('@', '') });
    expect(files['CMakeLists.txt']).toBe(marked.replace('@', LINES));
    expect(steps).toEqual([]);
  });

  test('a BOM, CRLF and a last line without its end are kept', () => {
    const text = '\uFEFFset(A 1)\r\nproject(a)';
    expect(edit({ 'CMakeLists.txt': text }).files['CMakeLists.txt']).toBe(text + `\n${LINES}`.replaceAll('\n', '\r\n'));
  });

  test.for([
    ['add_executable(a a.cu)\n', 'has no project()'],
    ['project(a) #[[ one\ntwo ]]\nreturn()\n', 'has no project() that ends its line'],
    ['project(a)\nif(A)\n', 'do not pair up'],
    ['project(a "b)\n', 'do not pair up'],
  ])('for %j the lines are printed', ([text, cause]) => {
    const { edited, steps } = edit({ 'CMakeLists.txt': text });
    expect(edited).toEqual([]);
    expect(steps).toEqual(containing(cause));
    expect(steps[0]).toContain(CALL.trim());
  });

  test('a project in a folder reaches the headers and the config, and those of other people are left', () => {
    const list = 'project(a CUDA)\n';
    const others = ['cpp/inner', 'third_party/lib', 'module', 'configured'].map((name) => [
      `${name}/CMakeLists.txt`,
      list,
    ]);
    const marks = { 'module/.git': '', 'configured/cuguard.json': '{}', 'cpu/CMakeLists.txt': 'project(b)\n' };
    const settings = { out: 'a "$b"', prefix: 'acme' };
    const result = edit({ 'cpp/CMakeLists.txt': list, ...Object.fromEntries(others), ...marks }, settings, [
      'cpp/inner/a.cu',
    ]);
    expect(result.edited).toEqual(['cpp/CMakeLists.txt']);
    expect(result.files['cpp/CMakeLists.txt']).toContain(
      String.raw`include("../a \"\$b\"/acme/cuguard.cmake")` +
        '\nacme_generate(ALL_TARGETS COMPILED CONFIG ../cuguard.json)\n',
    );
    expect(result.notes).toEqual(containing('CMAKE_CURRENT_SOURCE_DIR)\n  include("../../a '));
  });

  test('what the function cannot mend is named with its line', () => {
    const { steps, notes } = edit({
      'CMakeLists.txt': `cmake_minimum_required(VERSION 3.9)\nproject(a)\nset(CMAKE_CUDA_STANDARD 11)
        add_custom_command(OUTPUT a.ptx COMMAND nvcc -ptx a.cu) # -std=c++11
        check_cxx_compiler_flag(-std=c++11 HAS_IT)\nadd_compile_options(-std=c++20)\nreturn()\n`,
      'cmake/flags.cmake': 'list(APPEND FLAGS\n  -std=gnu++14)\nset(OLD 11)\nset(MORE "-std=c++${OLD}")\n',
    });
    expect(steps).toEqual([
      'cmake/flags.cmake:2: change -std=gnu++14 to -std=gnu++17.',
      'cmake/flags.cmake:4: change OLD from 11 to 17.',
    ]);
    expect(notes).toEqual(
      containing(':1: this file may return() early', ':3: ALL_TARGETS raises', ':4: this runs nvcc'),
    );
  });

  test("the user's own call stays as it is", () => {
    const files = {
      'CMakeLists.txt': 'project(a)\ninclude(cmake/ours.cmake)\n',
      'cmake/ours.cmake': 'cuguard_generate(h)',
    };
    expect(edit(files)).toMatchObject({ edited: [], steps: [], notes: containing('With ALL_TARGETS') });
  });
});

describe('Make', () => {
  const RULE = 'app: app.cu\n\tnvcc $< -o $@\n';
  const EDITED = RULE.replace('nvcc', () => 'nvcc $(CUGUARD_INCLUDE)');
  const linesFor = (folder) =>
    `# cuguard's headers\nCUGUARD_INCLUDE := -I$(dir $(lastword $(MAKEFILE_LIST)))${folder}\n\n`;

  // ^ marks the places of our flag.
  test.for([
    'a: a.cu\n\t@$(EXEC) $(NVCC)^ -c $< && true; A=1 ccache "/my cuda/bin/nvcc"^ b.cu\n',
    'CC := $(shell which nvcc)\nRUN = $(CC) -O2\n%: %.cu\n\t$(Q)$(RUN)^ \\\n\t  $< -o $@\n',
    'NVCC = $(CUDA)/bin/nvcc\n%.o: %.cu\n\t$(NVCC)^ -c $<\na: a.o\n\t$(NVCC) a.o -o $@\nb: a.o b.cu\n\t$(NVCC)^ $+\n',
    'a: a.cu\n\t@echo nvcc; echo "a; nvcc b"; which nvcc\n\t$(NVCC) --version\n\t$(error nvcc is missing)\n\tnvcc^ $<\n',
    'CUDA := $(dir $(shell which nvcc ))\na: a.cu\n\t$(CUDA)/ptxas a.ptx\n\t$(CUDA)/nvcc^ $<\n',
    'BIN = $(dir $(NVCC))\nDUMP = $(BIN)cuobjdump\nLINK = $(subst nvcc,nvlink,$(NVCC))\na: a.cu\n\t$(NVCC)^ $<\n\t$(DUMP) a\n\t$(LINK) a\n',
    'A = $(B)\nB = $(A)\nBOTH = nvcc a.cu && strip\na: a.cu\n\t$(A) a\n\t$(BOTH) a\n\tnvcc^ $<\n',
    'FLAGS = -Isrc/cuda/include\nifdef GPU\nFLAGS += -I/usr/local/cuda/include/^ -DGPU\nendif\na.o: a.c\n\t$(CC) $(FLAGS) -c $<\n',
    'KIT = /opt/cuda\nCXXFLAGS = -isystem "$(KIT)/include"^ # -I/cuda/include\nLDLIBS = -lcudart\n',
    'a: a.cu\n\tnvcc^ -I$(CUDA_HOME)/include $<\ncpu: cpu.c\n\t$(CC) $<\n',
  ])('the flag goes where CUDA is compiled, in %j', (marked) => {
    const { files, steps } = edit({ Makefile: marked.replaceAll('^', '') });
    expect(files.Makefile).toBe(linesFor('include') + marked.replaceAll('^', () => ' $(CUGUARD_INCLUDE)'));
    expect(steps).toEqual([]);
  });

  test('a host compiler that finds the toolkit by itself gets the flag, if a source of its calls CUDA', () => {
    const marked = '%.o: %.cpp\n\t$(CXX)^ -c $<\na: a.o\n\t$(CXX) a.o -lcudart\n';
    const { files } = edit({ Makefile: marked.replace('^', '') }, {}, ['a.cpp']);
    expect(files.Makefile).toBe(linesFor('include') + marked.replace('^', () => ' $(CUGUARD_INCLUDE)'));
    const { steps } = editBuilds(scratch({ Makefile: RULE }), {}, ['a.cpp']);
    expect(steps).toEqual(containing('if a host compiler builds a.cpp, which calls CUDA'));
  });

  test('a makefile that 0.1.0 edited gets the flag, and is told to drop CPATH until it does', () => {
    const old =
      "# cuguard's headers, for every compiler that this build runs\n" +
      'export CPATH := $(abspath $(dir $(lastword $(MAKEFILE_LIST))))/include$(if $(CPATH),:$(CPATH))\n\n';
    const { files, steps } = edit({ Makefile: old + RULE });
    expect(files.Makefile).toBe(linesFor('include') + old + EDITED);
    expect(steps).toEqual(containing('Makefile:2: delete this line and its comment'));
    expect(edit({ Makefile: linesFor('include') + EDITED })).toMatchObject({ edited: [], steps: [] });
  });

  test.for(['@', '\uFEFF@', '# A licence \\\nthat goes on\n\n@', '@# About the rule\n', '#!/usr/bin/make -f\n@'])(
    'the line goes at @ in %j',
    (marked) => {
      const { files } = edit({ Makefile: marked.replace('@', '') + RULE });
      expect(files.Makefile).toBe(marked.split('@').join(linesFor('include')) + EDITED);
    },
  );

  test('a long list that is commented out takes no time', () => {
    const text = `${'# item \\\n'.repeat(60)}# last\n${RULE}`;
    expect(edit({ Makefile: text }).files.Makefile).toBe(linesFor('include') + text.replace(RULE, () => EDITED));
  });

  test('the file that holds a recipe is edited, once, however it is included', () => {
    const files = {
      'common/make.config': RULE,
      'common/rules.mk': RULE,
      'common/paths.mk': 'NVCC = nvcc\n',
      'a/Makefile': 'include ../common/make.config\n',
      'b/Makefile': 'include ../common/make.config\n',
      'c/Makefile': 'include $(ROOT)/common/rules.mk\n',
      'docs/Makefile': 'html:\n\tsphinx-build . html # not nvcc\n',
    };
    const result = edit(files, {}, ['a/a.cu', 'b/b.cu']);
    expect(result).toMatchObject({ edited: ['common/make.config', 'common/rules.mk'], steps: [] });
    expect(result.files['common/make.config']).toBe(linesFor('../include') + EDITED);
  });

  test.for([
    [{ Makefile: 'CXX = nvcc\na: a.o\n' }, 'Makefile: it mentions CUDA, but no such compile was found'],
    [{ Makefile: 'BUILD = nvcc -o\na: a.cu\n\t$(BUILD) $@ $<\n' }, 'no such compile was found'],
    [
      { Makefile: 'include vendor/a.mk\na: a.cu\n', 'vendor/a.mk': RULE },
      "vendor/a.mk: it is not among the repository's",
    ],
    [{ Makefile: RULE, 'Makefile.in': RULE }, 'Makefile: it is generated'],
  ])('%j is not edited', ([files, step]) => {
    expect(edit(files)).toMatchObject({ edited: [], steps: containing(step) });
  });

  test('a link is not edited', () => {
    const root = scratch({ 'shared.mk': RULE });
    symlinkSync('shared.mk', path.join(root, 'Makefile'));
    expect(editBuilds(root)).toMatchObject({
      edited: [],
      steps: containing('Makefile: it is a link', 'shared.mk: a link leads to it'),
    });
  });

  test('a file that is not UTF-8 keeps its bytes, and gets those of the path', () => {
    const root = scratch();
    const before = Buffer.from(`A = \xe9\n${RULE}`, 'latin1');
    writeFileSync(path.join(root, 'Makefile'), before);
    editBuilds(root, { out: 'é' });
    const after = Buffer.from(`A = \xe9\n${EDITED}`, 'latin1');
    expect(readFileSync(path.join(root, 'Makefile'))).toEqual(Buffer.concat([Buffer.from(linesFor('"é"')), after]));
  });

  test.for([
    [`FLAGS = -O2 \\\n  --std c++11 # -std=c++14\n${RULE}`, ['Makefile:2: change --std c++11 to --std c++17.']],
    [`STD ?= c++14\nFLAGS = --std=$(STD)\n${RULE}`, ['Makefile:1: change STD from c++14 to c++17.']],
    [`A = -std=gnu++\${B}\nB = $(C)\nC := 11 # old\n${RULE}`, ['Makefile:3: change C from 11 to 17.']],
    [`STD ?= c++17\nOTHER = c++14\nC = 11\nFLAGS = --std=$(STD) -std=c$(C)\n${RULE}`, []],
    [`FLAGS = -std=c++20 -std=c99\n${RULE}`, []],
    ['LIBS = -lcuda\nALL = $(LIBS)\na: a.o\n\t$(CXX) $^ $(ALL)\n', ['Makefile:1: add -lcudart after -lcuda']],
    ['LDLIBS += -lcublas\na: a.o\n', ['Makefile:1: add -lcudart after -lcublas']],
    ['NVCC = nvcc\nLIBS = -lcuda\na: a.o\n\tg++ $^ $(LIBS)\n', ['Makefile:2: add -lcudart']],
    ['LIBS = -lcuda\nLIBS += -lcudart\na: a.o\n\t$(CXX) $^ $(LIBS)\n', []],
    ['LD = $(HOME)/bin/nvcc\na: a.o\n\t$(LD) $^ -lcuda\n', []],
  ])('%j leaves the user %j', ([text, steps]) => {
    expect(edit({ Makefile: text + RULE })).toMatchObject({ edited: ['Makefile'], steps: containing(...steps) });
  });

  test("our comment over the user's own flag counts as done", () => {
    expect(edit({ Makefile: `# cuguard's headers\nFLAGS = -Iinclude\n${RULE}` })).toMatchObject({
      edited: [],
      steps: [],
    });
  });
});

describe('setup.py', () => {
  const IMPORTS = '"""Builds it."""\nfrom torch.utils.cpp_extension import (\n    CUDAExtension,\n)\n';
  const DEFINITION = 'CUGUARD_INCLUDE = os.path.join(os.path.dirname(os.path.abspath(__file__)), "include")\n';

  // What is in ‹› is ours.
  test.for([
    'CUDAExtension("a", ["a.cu"]‹, include_dirs=[CUGUARD_INCLUDE]›)',
    'CUDAExtension(\n    name="a",\n    sources=["a),.cu"],  # it\'s )\n‹    include_dirs=[CUGUARD_INCLUDE],\n›)',
    'CUDAExtension("a", s, include_dirs=[‹CUGUARD_INCLUDE›])',
    'CUDAExtension("a", s, include_dirs=[‹CUGUARD_INCLUDE, ›"x", f(1, 2)], **more)',
    'CUDAExtension("a", s, include_dirs=[\n‹  CUGUARD_INCLUDE,\n›  "x",\n])',
    'CUDAExtension("a", s, include_dirs = ‹[CUGUARD_INCLUDE, *›["x"] + dirs‹]›)',
    'CUDAExtension("a", s, include_dirs=‹[CUGUARD_INCLUDE, *›[d for d in ds if d]‹]›)',
    'CUDAExtension("a", s, include_dirs=‹[CUGUARD_INCLUDE, *›("x",)‹]›)',
    'CUDAExtension("a", s, include_dirs=‹[CUGUARD_INCLUDE, *(›dirs‹ or [])]›)',
    'CUDAExtension("a", s, include_dirs=‹[CUGUARD_INCLUDE, *((›[a] if b else None‹) or [])]›)',
    'CUDAExtension("a", s‹, include_dirs=[CUGUARD_INCLUDE]›) if gpu else CppExtension("a", s)',
    'CppExtension("a", s, libraries=["cudart"]‹, include_dirs=[CUGUARD_INCLUDE]›)',
    'make = CUDAExtension\nmake("a", s‹, include_dirs=[CUGUARD_INCLUDE]›)\n"""\nCUDAExtension("b", s)"""',
  ])('%j', (marked) => {
    const { files, steps } = edit({ 'setup.py': IMPORTS + marked.replace(/‹[^›]*›/g, '') });
    expect(files['setup.py']).toBe(`${IMPORTS}import os\n\n${DEFINITION}${marked.replace(/[‹›]/g, '')}`);
    expect(steps).toEqual([]);
  });

  test.for([
    'CUDAExtension("a", s, **more)',
    'CUDAExtension("a", s, ["x"])',
    'CUDAExtension("a", s, include_dirs=dirs)\ndirs.append("late")',
    'CUDAExtension("a", s',
  ])('%j is left to the user', (call) => {
    const { edited, steps } = edit({ 'setup.py': IMPORTS + call });
    expect(edited).toEqual([]);
    expect(steps).toEqual(containing(DEFINITION.trim(), "setup.py:5: add CUGUARD_INCLUDE to this extension's"));
  });

  test("the script and the manifest of a new project are left alone, unless they lack the headers' folder", () => {
    const script =
      'ROOT = Path(__file__).resolve().parent\nCUDAExtension("a", s, include_dirs=[str(ROOT / "include")])\n';
    const files = { 'setup.py': IMPORTS + script, 'MANIFEST.in': 'graft include\n' };
    expect(edit(files)).toMatchObject({ edited: [], steps: [], notes: [] });
    expect(edit(files, { out: 'included' }).edited).toEqual(['setup.py', 'MANIFEST.in']);
    expect(edit({ ...files, 'setup.py': IMPORTS + script.replace('.parent', '.parent.parent') }).edited).toEqual([
      'setup.py',
    ]);
  });

  test('nothing goes before an import from __future__', () => {
    const text = '"A."\nfrom __future__ import annotations; import a\nCUDAExtension("a", s)\n';
    expect(edit({ 'setup.py': text })).toMatchObject({
      edited: [],
      steps: containing('imports could not', 'setup.py:3'),
    });
  });

  test('CRLF is kept, os is imported once, and the manifest gets the headers, and the standard and cudart are noticed', () => {
    const text = 'import os\n\nExtension("a", s, libraries=["cuda"],\n  extra_compile_args=["-std=c++14"])\n';
    const { files, steps } = edit({ 'setup.py': text.replaceAll('\n', '\r\n'), 'MANIFEST.in': '' });
    expect(files['setup.py']).toContain(`import os\n\n${DEFINITION}\nExtension(`.replaceAll('\n', '\r\n'));
    expect(steps).toEqual(containing('setup.py:4: change -std=c++14', 'setup.py:3: add "cudart"'));
    expect(files['MANIFEST.in']).toBe('graft include/cuguard\n');
  });

  test.for([
    ['from torch.utils.cpp_extension import load\nload(name="a")', 2],
    ['from torch.utils.cpp_extension import (\n  A, load_inline as build)\nx = 1\nbuild("a")', 4],
    ['import torch.utils.cpp_extension as jit\njson.load(f)\njit.load("a")', 3],
    ['import torch\ntorch.utils.cpp_extension.load("a")', 2],
    ['from torch.utils.cpp_extension import CUDA_HOME\ntorch.load(f)\nload(f) # cpp_extension.load(f)', undefined],
  ])("PyTorch's load() in %j is pointed out at line %j", ([text, line]) => {
    const { edited, notes } = edit({ 'pkg/a.py': text });
    expect(edited).toEqual([]);
    expect(notes).toEqual(line ? containing(`pkg/a.py:${line}: PyTorch compiles these sources at run time`) : []);
  });
});

test('a build that names an earlier folder is told the new one', () => {
  const root = scratch({
    'CMakeLists.txt': 'project(a)\n',
    Makefile: 'a:\n\tnvcc a.cu\n',
    'setup.py': 'import os\nCUDAExtension("a", s)\n',
  });
  expect(editBuilds(root).systems).toEqual(['CMake', 'Make', 'setup.py']);
  expect(editBuilds(root).steps).toEqual([]);
  const steps = containing('include(gen/cuguard/', ')))gen', '"gen")');
  expect(editBuilds(root, { out: 'gen' })).toMatchObject({ edited: [], steps });
});

test('with no build that it knows, it says what any build needs', () => {
  const files = { 'meson.build': '', 'setup.py': 'import a\nsetup(name="cuda")\n' };
  expect(edit(files)).toMatchObject({ systems: [], steps: containing('add include to the include path') });
});
