// Each name and path either gives a project that works, or is refused with the cause.
import { readFileSync, readdirSync } from 'node:fs';
import path from 'node:path';
import { PROJECT_TEMPLATES, listFiles } from '@cuguard/core';
import { cuguard, run, scratch, succeed } from '@cuguard/tools/testing';
import { expect, test } from 'vitest';

// A folder, then its program, namespace and Python package; or what its refusal says.
const FOLDERS = [
  ['my projects/Fast FFT', 'Fast-FFT', 'fast_fft', 'fast_fft'],
  ['résumé/café (v2)', 'cafe-v2', 'cafe_v2', 'cafe_v2'],
  ['日本語', 'app', 'app', 'app'],
  ['3d-tools', '3d-tools', 'lib_3d_tools', 'ops_3d_tools'],
  ['class', 'class', 'class_lib', 'class_ops'],
  ['norm', 'norm', 'norm_lib', 'norm'],
  ['test', 'test', 'test_lib', 'test_ops'],
  ['cuguard__demo_', 'cuguard__demo_', 'cuguard_demo', 'cuguard_demo'],
  ["it's", `contains "'"`],
  ['"quoted"/app', 'contains "\\""'],
];

/** Each gives the project's names as the tools that read them see them. */
const CHECKS = {
  app(cwd, [program]) {
    succeed('cmake', ['--preset', 'cpu'], { cwd });
    expect(readFileSync(`${cwd}/build/cpu/CMakeFiles/app.dir/link.txt`, 'utf8')).toContain(`-o bin/${program} `);
  },
  library(cwd, [, id]) {
    succeed('cmake', ['--preset', 'cpu'], { cwd });
    expect(readdirSync(`${cwd}/build/cpu/package`)).toContain(`${id}Config.cmake`);
    const flags = ['-std=c++17', '-fsyntax-only', '-DCUGUARD_CPU', '-Iinclude', '-Igenerated'];
    expect(run('g++', [...flags, '-include', 'src/interface.cpp', 'examples/example.cpp'], { cwd })).toMatchObject({
      exit: 0,
      output: '',
    });
  },
  'node-addon'(cwd, [program]) {
    expect(JSON.parse(readFileSync(`${cwd}/package.json`, 'utf8')).name).toBe(program.toLowerCase());
    expect(cuguard(['generate', '--check'], { cwd }).exit).toBe(0);
  },
  'torch-extension'(cwd, [, , id]) {
    const code = `import importlib.util as u; compile(open("example.py").read(), "", "exec"); print(u.find_spec("${id}").origin)`;
    expect(succeed('python3', ['-c', code], { cwd }).stdout).toBe(`${cwd}/${id}/__init__.py\n`);
  },
};

// Configuring takes the time, and the library's covers the path.
const CASES = FOLDERS.flatMap(([folder, ...names], index) =>
  Object.keys(PROJECT_TEMPLATES)
    .filter((template) => names.length === 1 || !['app', 'node-addon'].includes(template) || index < 5)
    .map((template) => [folder, template, names]),
);

test.for(CASES)('%s as %s', ([folder, template, names]) => {
  const cwd = scratch();
  const result = cuguard(['new', folder, '--template', template], { cwd });
  if (names.length === 1) {
    expect(result).toMatchObject({ exit: 2, stderr: expect.stringContaining(names[0]) });
    expect(listFiles(cwd)).toEqual([]);
    return;
  }
  expect(result).toMatchObject({ exit: 0, stderr: '' });
  CHECKS[template](path.join(cwd, folder), names);
});

test('only a library is refused under square brackets, where CMake could not find its package', () => {
  const result = cuguard(['new', 'a [b]/c', '--template', 'library'], { cwd: scratch() });
  expect(result).toMatchObject({
    exit: 2,
    stderr: expect.stringContaining('cannot find a package under a path that contains "["'),
  });
});

test('a changed name is announced with its cause', () => {
  expect(cuguard(['new', 'class', '--template', 'library'], { cwd: scratch() }).stdout).toContain(
    'Its namespace is class_lib, because class is a keyword of C++.',
  );
});

test.for(Object.keys(PROJECT_TEMPLATES))('--prefix renames the headers of %s, and all that uses them', (template) => {
  const cwd = scratch();
  expect(cuguard(['new', '.', '--template', template, '--prefix', 'norm'], { cwd })).toMatchObject({
    exit: 2,
    stderr: expect.stringContaining('--prefix is a name that'),
  });
  expect(cuguard(['new', '.', '--template', template, '--prefix', 'acme', '--kernel', 'scan'], { cwd }).exit).toBe(0);
  expect(cuguard(['generate', '--check'], { cwd }).stdout).toContain('/acme is up to date');
  const stale = listFiles(cwd).filter((file) =>
    /cuguard(::|\/|_generate)|CUGUARD_CHECK|\{\{[a-z]/.test(readFileSync(path.join(cwd, file), 'utf8')),
  );
  expect(stale.filter((file) => !file.includes('acme/'))).toEqual([]);
});
