import { appendFileSync, readFileSync, readdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { kernelTemplates, listFiles, templatePath } from '@cuguard/core';
import { contentsOf, cuguard, onlyPrograms, scratch, succeed } from '@cuguard/tools/testing';
import { describe, expect, test } from 'vitest';
import { BUILD_TOOLS, machine } from './machine.ts';

const WITH_GPU = machine('nvcc', 'gcc', 'g++', ...BUILD_TOOLS, 'driver');
const WITHOUT_TOOLKIT = machine(...BUILD_TOOLS);
const FILES = ['src/run_on_gpu.hpp', 'src/total.cuh', 'tests/kernel_test.hpp', 'tests/total_test.cu'];

const add = (cwd, ...args) => cuguard(['add', ...args], { cwd });
const template = (file) => readFileSync(templatePath(file), 'utf8');

/** A project that has the given files, and `reduce` as "total". */
function withTotal(files = {}, env = undefined) {
  const cwd = scratch({ 'cuguard.json': '{}', ...files });
  const result = cuguard(['add', 'reduce', 'total'], { cwd, env });
  expect(result).toMatchObject({ exit: 0, stderr: '' });
  return { cwd, stdout: result.stdout };
}

function expectRefusal(cwd, args, message) {
  const before = { files: contentsOf(cwd), entries: readdirSync(cwd) };
  const result = cuguard(args, { cwd });
  expect(result).toMatchObject({ exit: 2, stdout: '', stderr: expect.stringContaining(message) });
  expect(result.stderr).not.toMatch(/^\s+at /m);
  expect({ files: contentsOf(cwd), entries: readdirSync(cwd) }).toEqual(before);
}

test('writes the kernel, its test and their support, with no toolkit; --dry-run only lists them', () => {
  const cwd = scratch();
  expect(add(cwd, 'reduce', 'total', '--dry-run').stdout.match(/\S+$/gm).sort()).toEqual(FILES);
  expect(readdirSync(cwd)).toEqual([]);
  expect(cuguard(['add', 'reduce', 'total'], { cwd, env: onlyPrograms() }).exit).toBe(0);
  expect(contentsOf(cwd)).toEqual({
    'src/run_on_gpu.hpp': template('projects/shared/ctest/src/run_on_gpu.hpp'),
    'src/total.cuh': template('kernels/reduce/NAME.cuh').replaceAll('NAME', 'total'),
    'tests/kernel_test.hpp': template('kernels/kernel_test.hpp'),
    'tests/total_test.cu': template('kernels/reduce/NAME_test.cu').replaceAll('NAME', 'total'),
  });
});

test('the nearest cuguard.json marks the root', () => {
  const outer = scratch({ 'cuguard.json': '{}', 'my app/cuguard.json': '{}', 'my app/a b/c/keep': '' });
  const { stdout } = add(path.join(outer, 'my app/a b/c'), 'reduce', 'total');
  expect(listFiles(path.join(outer, 'my app'))).toEqual(['a b/c/keep', 'cuguard.json', ...FILES]);
  expect(stdout).toContain('create   ../../src/total.cuh\n');
  expect(stdout).toContain('\n  cd ../..\n');
});

test('a second run has nothing to do, even after CRLF and a BOM, and restores a deleted file', () => {
  const { cwd } = withTotal();
  for (const [file, text] of Object.entries(contentsOf(cwd))) {
    writeFileSync(path.join(cwd, file), `\uFEFF${text.replaceAll('\n', '\r\n')}`);
  }
  const before = contentsOf(cwd);
  expect(add(cwd, 'reduce', 'total')).toMatchObject({ exit: 0, stdout: expect.stringContaining('nothing to do') });
  expect(contentsOf(cwd)).toEqual(before);

  rmSync(path.join(cwd, 'tests/total_test.cu'));
  expect(add(cwd, 'reduce', 'total').stdout.match(/^create.*/gm)).toEqual(['create   tests/total_test.cu']);
});

test("the user's own support files are kept", () => {
  const mine = { 'src/run_on_gpu.hpp': '// mine', 'tests/kernel_test.hpp': '// mine too' };
  expect(contentsOf(withTotal(mine).cwd)).toMatchObject(mine);
});

test.for(['src/total.cuh', 'tests/total_test.cu'])('an edited %s is never overwritten', (file) => {
  const { cwd } = withTotal();
  appendFileSync(path.join(cwd, file), '// mine\n');
  rmSync(path.join(cwd, 'src/run_on_gpu.hpp'));
  expectRefusal(cwd, ['add', 'reduce', 'total'], `${file} already exists, with other contents`);
});

test("an added kernel's names are taken, and others are free", () => {
  const { cwd } = withTotal();
  expectRefusal(cwd, ['add', 'scan', 'total', '--dry-run'], 'src/total.cuh already exists');
  expectRefusal(cwd, ['add', 'scan', 'Total'], 'src/total.cuh, whose name differs only in case');
  const inner = 'total_kernel';
  expectRefusal(cwd, ['add', 'scan', inner], `src/total.cuh already declares ${inner}`);
  expect(add(cwd, 'scan', 'total2').exit).toBe(0);

  const reversed = scratch({ 'cuguard.json': '{}' });
  expect(add(reversed, 'scan', inner).exit).toBe(0);
  expectRefusal(reversed, ['add', 'reduce', 'total'], `src/${inner}.cuh already declares ${inner}`);
});

test.for([
  [{ 'src/total.cu': '' }, 'the project already has src/total.cu'],
  [{ 'tests/TOTAL_test.cu': '' }, 'tests/TOTAL_test.cu, whose name differs only in case'],
  [{ 'src/total.cuh': '\0' }, 'src/total.cuh already exists'],
  [{ 'src/total.cuh/file': '' }, 'src/total.cuh exists and is not a file'],
  [{ tests: '' }, 'tests exists and is not a folder'],
  [{ 'src/deep/ops.cu': '__global__ void total(float* x) {}' }, 'src/deep/ops.cu already declares total'],
  [{ 'src/a.hpp': 'struct total { int n; };' }, 'src/a.hpp already declares total'],
  [{ 'src/a.hpp': 'namespace total { void f(); }' }, 'src/a.hpp already declares total'],
  [{ 'src/a.hpp': 'void total_kernel(int);' }, 'src/a.hpp already declares total_kernel'],
  [{ 'src/a.h': '#define total 3\n' }, 'src/a.h already declares total'],
  [{ 'cuguard.json': '{"prefix": "total"}' }, 'is the namespace of the generated headers'],
  [{ 'cuguard.json': '{"prefix": ' }, 'cuguard.json:1: this is not JSON'],
])('a project with %j is refused', ([files, message]) => {
  expectRefusal(scratch({ 'cuguard.json': '{}', ...files }), ['add', 'reduce', 'total'], message);
});

test('a broken link is not replaced', () => {
  const cwd = scratch({ 'cuguard.json': '{}', 'src/keep': '' });
  symlinkSync('gone', path.join(cwd, 'src/total.cuh'));
  expectRefusal(cwd, ['add', 'reduce', 'total'], 'src/total.cuh exists and is not a file');
});

test('a name that the project only mentions, overloads or keeps in a scope is free', () => {
  const { cwd } = withTotal({
    'src/total.md': '',
    'src/a.cu': '// total\nint total(int n) { int total = n; return total; }\nnamespace mine { namespace total {} }',
    'src/b.cu': 'namespace theirs { struct total {}; }',
    'src/deep.cu': `int total_of = ${'('.repeat(300)}total`,
  });
  expect(listFiles(cwd)).toEqual(expect.arrayContaining(FILES));
});

test('a bad name gets its cause and a suggestion', () => {
  const message = 'the name "my-sum" must be a C++ identifier, of ASCII letters, digits and underscores. Try my_sum.';
  expectRefusal(scratch(), ['add', 'reduce', 'my-sum'], message);
});

test.for([
  [['add', '--help'], 0],
  [['new', '--help'], 0],
  [['add'], 2],
  [['add', 'reduce'], 2],
  [['add', '../projects', 'total'], 2],
  [['new', 'app', '--kernel', 'reduce,redcue'], 2],
  [['new', 'app', '--kernel', ','], 2],
])('%j lists each kernel with its summary', ([args, exit]) => {
  const cwd = scratch();
  const result = cuguard(args, { cwd });
  expect(result.exit).toBe(exit);
  expect(kernelTemplates()).toEqual(expect.arrayContaining(['reduce', 'sliced-job']));
  for (const kernel of kernelTemplates()) {
    const summary = template(`kernels/${kernel}/NAME.cuh`).split('\n')[0].slice('// '.length);
    expect(result.output.replace(/ +/g, ' ')).toContain(`\n ${kernel} ${summary}\n`);
  }
  expect(readdirSync(cwd)).toEqual([]);
});

test("the prefix renames what is ours, and leaves the kernel's name and the environment variables", () => {
  const cwd = scratch({ 'cuguard.json': '{"prefix": "name"}' }); // its macros start like the placeholder
  expect(add(cwd, 'reduce', 'cuguard_sum').exit).toBe(0);
  const files = contentsOf(cwd);
  expect(files['src/cuguard_sum.cuh']).toContain('#include <name/cuguard.cuh>');
  expect(files['tests/cuguard_sum_test.cu']).toContain('::cuguard_sum<');
  expect(files['src/run_on_gpu.hpp']).toMatch(/NAME_CHECK\([^]*getenv\("CUGUARD_REQUIRE_GPU"\)/);
  expect(Object.values(files).join('')).not.toMatch(/cuguard(::|\/)|CUGUARD_CHECK|cuguard_sum_CHECK/);
});

test('outside a scaffolded project, it says how to generate the headers and build the test', () => {
  const { stdout } = withTotal(
    { 'cuguard.json': '{"out": "third party"}', 'CMakeLists.txt': 'project(mine)' },
    WITH_GPU,
  );
  expect(stdout).toContain(`
  cuguard generate
  nvcc -std=c++17 -arch=native -Isrc '-Ithird party' tests/total_test.cu -o total_test
  ./total_test
`);
  expect(stdout).toContain('target_include_directories(total_test PRIVATE src "third party")\n');
  expect(withTotal({ 'include/cuguard/cuguard.cuh': '' }, WITH_GPU).stdout).not.toMatch(/generate|CMake/);
});

test('with no toolkit, the commands that it prints pass the test on the CPU backend', () => {
  const cwd = scratch({ 'cuguard.json': '{"out": "third party", "prefix": "acme"}', 'CMakeLists.txt': '' });
  const { stdout } = cuguard(['add', 'gather', 'pick'], { cwd, env: WITHOUT_TOOLKIT });
  expect(stdout).toContain('nvcc is not on PATH');
  expect(stdout).toContain(
    'call acme_generate() from third party/acme/cuguard.cmake, and configure with -DCUGUARD_CPU',
  );
  const [, commands] = /on the CPU backend:\n {2}cuguard generate\n(.*?\n {2}\.\/pick_test)\n/s.exec(stdout);
  expect(cuguard(['generate'], { cwd }).exit).toBe(0);
  expect(succeed('sh', ['-ec', commands], { cwd, env: WITHOUT_TOOLKIT }).output).toBe('');
});

test('with no toolkit, the CMake lines that it prints pass the test in a project that enables CUDA', () => {
  const project = 'project(app LANGUAGES CXX CUDA)\n';
  const cwd = scratch({ 'CMakeLists.txt': `cmake_minimum_required(VERSION 3.24)\n${project}` });
  const options = { cwd, env: WITHOUT_TOOLKIT };
  expect(cuguard(['init'], options).exit).toBe(0);
  const { stdout } = cuguard(['add', 'gather', 'pick'], options);
  const linesAfter = (heading) => /^(?: {2}.*\n)+/.exec(stdout.split(`${heading}\n`)[1])[0];
  const file = path.join(cwd, 'CMakeLists.txt');
  const replaced = readFileSync(file, 'utf8').replace(project, linesAfter('project() at CMakeLists.txt:2 with:'));
  writeFileSync(file, replaced + linesAfter('add to CMakeLists.txt:'));
  succeed('cmake', ['-B', 'build', '-DCUGUARD_CPU=ON'], options);
  succeed('cmake', ['--build', 'build'], options);
  succeed(path.join(cwd, 'build/pick_test'), [], options);
});

test.for([
  ['default', '-x c++ tests/total_test.cu'],
  ['cpu', '  cmake --build --preset cpu\n  ctest --preset cpu\n'],
])('with no toolkit, a project whose preset is %s is told %j', ([name, advice]) => {
  const files = {
    'CMakeLists.txt': 'file(GLOB tests tests/*_test.cu)',
    'CMakePresets.json': JSON.stringify({ configurePresets: [{ name }] }),
  };
  expect(withTotal(files, WITHOUT_TOOLKIT).stdout).toContain(advice);
});

describe('new --kernel', () => {
  test('takes lists and repeats, and writes what `add` would', () => {
    const cwd = scratch();
    const flags = ['--kernel', 'scan', 'sliced-job,scan', '--kernel', 'gather reduce'];
    expect(cuguard(['new', 'both', ...flags], { cwd, env: WITH_GPU }).stdout).toContain('\n  ctest --preset default\n');
    const [both, later] = [path.join(cwd, 'both'), path.join(cwd, 'later/both')];
    expect(cuguard(['new', later]).exit).toBe(0);
    for (const kernel of ['scan', 'sliced-job', 'gather', 'reduce']) add(later, kernel, kernel.replace('-', '_'));
    expect(contentsOf(both)).toEqual(contentsOf(later));
    expect(listFiles(both)).toEqual(expect.arrayContaining(['src/saxpy.cu', 'src/sliced_job.cuh']));
    expectRefusal(both, ['add', 'reduce', 'saxpy'], 'the project already has src/saxpy.cu');
    expectRefusal(both, ['add', 'reduce', 'saxpy_kernel'], 'src/saxpy.cu already declares saxpy_kernel');
  });

  test.for([
    [
      ['--kernel', 'scan', 'my app'],
      `took "my app" for a kernel. Put the folder first: cuguard new 'my app' --kernel scan`,
    ],
    [['--kernel', 'scan', 'reduce'], 'folder is missing. Name it first: cuguard new my-app --kernel scan reduce'],
    [[], 'folder is missing'],
  ])('%j says where the folder goes', ([args, message]) => {
    expectRefusal(scratch(), ['new', ...args], message);
  });
});
