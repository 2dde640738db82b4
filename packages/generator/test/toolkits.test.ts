// One output, from the snapshot, against each toolkit's real headers and compiler.
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { LIBRARIES } from '@cuguard/catalog';
import { listFiles, packageRoot } from '@cuguard/core';
import { cuguard, generated, needLibrary, run, scratch, skipOrFail, succeed, toolkits } from '@cuguard/tools/testing';
import { beforeAll, describe, expect, test } from 'vitest';
import { countOverloads } from './count-overloads.ts';

const examples = path.join(packageRoot, 'examples');
const headers = generated('--kernels', path.join(examples, 'faults/launchers/kernels.cu'));
const STRICT = ['-Wall', '-Wextra', '-Werror'];
const CLEAN = { exit: 0, stderr: '' };

// What returns a status and has no wrapper, by its file and name.
const EXCEPTIONS = [
  [/^cuda_device_runtime_api\.h /, 'only device code can call it'],
  [/ __cuda/, "it is the compiler's own"],
  [/ pnccl/, 'it is a second name, for profilers'],
];

describe.for(toolkits().map((each) => [each.release, each]))('CUDA %s', ([, toolkit]) => {
  const includes = (ending, libraries = toolkit.libraries) =>
    libraries.map(({ name }) => `#include <cuguard/api/${name}.${ending}>\n`).join('');
  const paths = (folder = headers) => ['-I', folder, '-I', path.join(examples, 'support'), '-isystem', toolkit.include];
  const host = (compiler, input, ...flags) => run(compiler, [...STRICT, '-fsyntax-only', ...flags, '-'], { input });
  const nvcc = (cwd, ...args) =>
    run(
      toolkit.nvcc,
      ['-std=c++17', '-arch=sm_75', '-Werror=all-warnings', `-Xcompiler=${STRICT}`, ...paths(), ...args],
      { cwd },
    );

  describe('wraps every function that the compiler knows', () => {
    let counts;
    beforeAll(() => {
      const cwd = scratch({ 'unit.cu': includes('hpp') });
      expect(nvcc(cwd, '-cuda', 'unit.cu', '-o', 'unit.ii')).toMatchObject(CLEAN);
      counts = countOverloads(readFileSync(path.join(cwd, 'unit.ii'), 'utf8'));
    });

    test.for(LIBRARIES.map((library) => [library.name, library]))('%s', async ([name, { statusType }], context) => {
      needLibrary(context, toolkit, name);
      skipOrFail(
        context,
        toolkit.inSnapshot.some((each) => each.name === name) ? '' : 'the snapshot lacks this version',
      );
      const belongs = (each) =>
        each.returns === statusType && each.name.startsWith('cublasLt') === (name === 'cublaslt');
      const theirs = counts.theirs.filter(belongs);
      const expected = theirs.filter(
        (each) => !EXCEPTIONS.some(([pattern]) => pattern.test(`${each.file} ${each.name}`)),
      );
      const ours = counts.ours.filter(({ file }) => file === `${name}.hpp`);
      expect(ours.map((each) => each.name).sort()).toEqual(expected.map((each) => each.name).sort());
      expect(ours.length).toBeGreaterThan(15);
      await context.annotate(`${ours.length} wrapped, ${theirs.length - expected.length} excepted`);
    });
  });

  test('nvcc compiles every header with per-thread streams and without exceptions', () => {
    const cwd = scratch({ 'unit.cu': `${includes('hpp')}#include <cuguard/cuguard.cuh>` });
    expect(nvcc(cwd, '-c', '--default-stream=per-thread', '-Xcompiler=-fno-exceptions', 'unit.cu')).toMatchObject(
      CLEAN,
    );
  });

  // The host compiler reads these with __NVCC__ defined, and knows none of nvcc's pragmas.
  test('nvcc compiles them in a .cpp file, and the C headers in a .c file', () => {
    const cwd = scratch({
      'unit.cpp': `${includes('hpp')}#include <cuguard/cuguard.cuh>`,
      'unit.c': `#include <cuguard/check.h>\n${includes('h')}`,
    });
    expect(nvcc(cwd, '-c', 'unit.cpp')).toMatchObject(CLEAN);
    expect(nvcc(cwd, '-c', 'unit.c')).toMatchObject(CLEAN);
  });

  test("g++ compiles them under pedantic warnings, with NVML's plain names turned off", () => {
    const flags = ['-std=c++20', '-Wpedantic', '-Wshadow', '-Wconversion', '-Wsign-conversion', '-Wold-style-cast'];
    expect(
      host('g++', includes('hpp'), ...flags, '-DNVML_NO_UNVERSIONED_FUNC_DEFS', ...paths(), '-xc++'),
    ).toMatchObject(CLEAN);
  });

  test("check.h is C99, and takes each library's status", () => {
    const uses = toolkit.libraries.map(
      ({ name, statusType }) => `void use_${name}(${statusType} status) { CUGUARD_CHECK(status); }\n`,
    );
    const source = `#include <cuguard/check.h>\n${includes('h')}${uses.join('')}`;
    expect(host('gcc', source, '-std=c99', '-pedantic', ...paths(), '-xc')).toMatchObject(CLEAN);
  });

  test('a .cpp file links with the kernels that it launches', () => {
    const sources = ['kernels.cu', 'caller.cpp'].map((file) => path.join(examples, 'faults/launchers', file));
    const cwd = scratch();
    // Some distributions fortify by default, which adds warnings of its own.
    expect(
      nvcc(
        cwd,
        '-O2',
        '-U_FORTIFY_SOURCE',
        '-D_FORTIFY_SOURCE=3',
        ...sources,
        '-L',
        path.join(toolkit.include, '../lib'),
      ),
    ).toMatchObject(CLEAN);
    expect(run(path.join(cwd, 'a.out'), ['too-wide']).stdout).toContain('count is 3221225472');
  });

  // Without the libraries themselves the native suite cannot build these, but their headers are enough to check them.
  const folder = path.join(examples, 'faults/libraries');
  test.for(listFiles(folder).filter((file) => /^[a-z]+\.(cpp|cu)$/.test(file)))(
    'the example %s compiles',
    (file, context) => {
      needLibrary(context, toolkit, path.parse(file).name);
      expect(host('g++', `#include "${path.join(folder, file)}"`, '-std=c++17', ...paths(), '-xc++')).toMatchObject(
        CLEAN,
      );
    },
  );

  test('--toolkit writes the same wrappers from these headers, with no test of the version', () => {
    const [out, names] = [scratch(), toolkit.libraries.map(({ name }) => name)];
    const args = ['generate', '--out', out, '--toolkit', path.dirname(toolkit.include), '--libraries', names.join()];
    expect(cuguard(args, { cwd: out })).toMatchObject(CLEAN);
    expect(readFileSync(path.join(out, 'cuguard/api/runtime.hpp'), 'utf8')).not.toContain('CUDART_VERSION');
    expect(host('g++', includes('hpp'), '-std=c++17', ...paths(out), '-xc++')).toMatchObject(CLEAN);

    const wrappers = (from) => {
      const { stdout } = succeed('g++', ['-E', '-P', '-std=c++17', ...paths(from), '-xc++', '-'], {
        input: includes('hpp', toolkit.inSnapshot),
        maxBuffer: 1e8,
      });
      return stdout.match(/raise_failed_wrapper\(\w+, "\w+"/g).sort();
    };
    expect(wrappers(out)).toEqual(wrappers(headers));
  });
});
