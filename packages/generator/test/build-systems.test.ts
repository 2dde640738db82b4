// The CMake function, and the Makefile that the manual gives. The "kernels" are only declared, so no nvcc is needed.
import { cpSync, readFileSync, rmSync, symlinkSync, utimesSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { findProgram, packageRoot } from '@cuguard/core';
import { contentsOf, cudaInclude, cuguard, run, scratch, skipOrFail, succeed } from '@cuguard/tools/testing';
import { describe, expect, test } from 'vitest';

const toolkitInclude = cudaInclude();
const kernel = (value) => `__global__ void k(float x = ${value}) {}`;

/** A copy of cuguard that a test may change, installed in the project as npm would. */
function project(files) {
  const cwd = path.join(
    scratch(Object.fromEntries(Object.entries(files).map(([file, text]) => [`my app/${file}`, text]))),
    'my app',
  );
  const installed = path.join(cwd, 'node_modules/cuguard');
  for (const part of ['package.json', 'dist', 'templates', 'packages/runtime', 'packages/catalog/snapshot']) {
    cpSync(path.join(packageRoot, part), path.join(installed, part), { recursive: true });
  }
  symlinkSync(path.join(packageRoot, 'node_modules'), path.join(installed, 'node_modules'));
  cpSync(
    scratch({ cuguard: `#!/bin/sh\nexec '${process.execPath}' '${installed}/dist/cuguard.js' "$@"\n` }),
    path.join(cwd, 'node_modules/.bin'),
    { recursive: true },
  );
  const write = (file, text) => writeFileSync(path.join(cwd, file), text);
  return { cwd, installed, write };
}

describe.for(['Unix Makefiles', 'Ninja'])('cuguard_generate under %s', (generator) => {
  test('regenerates when the config, a kernel or cuguard changes, and only then; without cuguard it builds as is', (context) => {
    if (generator === 'Ninja') skipOrFail(context, findProgram('ninja') ? '' : 'ninja is not installed');
    const { cwd, installed, write } = project({
      'cuguard.json': '{"libraries": [], "kernels": ["src/*.cu"]}',
      'src/ops.cu': kernel(1),
      'use.cpp': '#include <cuguard/kernels/ops.hpp>\nvoid use() { cuguard::kernels::k({cuguard::over(1)}); }',
      'CMakeLists.txt': `cmake_minimum_required(VERSION 3.24)
        project(app CXX)
        include(include/cuguard/cuguard.cmake)
        cuguard_generate(headers)
        add_library(use use.cpp)
        target_include_directories(use SYSTEM PRIVATE "${toolkitInclude}")
        target_link_libraries(use PRIVATE headers)`,
    });
    expect(cuguard(['generate'], { cwd }).exit).toBe(0);
    succeed('cmake', ['-B', 'build', '-G', generator], { cwd });
    const build = (...flags) => {
      const { stdout } = succeed('cmake', ['--build', 'build', ...flags], { cwd });
      return { generated: stdout.includes('Updating the headers'), compiled: stdout.includes('Building CXX') };
    };
    const [both, neither] = [true, false].map((did) => ({ generated: did, compiled: did }));

    expect(build()).toEqual(both);
    expect(build()).toEqual(neither);
    write('src/ops.cu', `// only a comment\n${kernel(1)}`);
    expect(build()).toEqual({ generated: true, compiled: false });
    write('src/ops.cu', kernel(2));
    expect(build()).toEqual(both);
    write('src/more.cu', '__global__ void more() {}');
    expect(build()).toEqual({ generated: true, compiled: false });
    rmSync(path.join(cwd, 'src/more.cu'));
    expect(build()).toEqual({ generated: true, compiled: false });
    write('cuguard.json', '{"libraries": [], "kernels": ["src/ops.cu"], "onFailure": "abort"}');
    expect(build()).toEqual(both);
    const manifest = path.join(installed, 'package.json');
    writeFileSync(manifest, readFileSync(manifest, 'utf8').replace(/"version": ".*"/, '"version": "99.0.0"'));
    expect(build()).toEqual(both);
    expect(build()).toEqual(neither);

    const committed = contentsOf(path.join(cwd, 'include'));
    build('--target', 'clean');
    rmSync(path.join(cwd, 'node_modules'), { recursive: true });
    write('src/ops.cu', kernel(3));
    const hidden = ['-DCMAKE_FIND_USE_SYSTEM_ENVIRONMENT_PATH=OFF', '-DCMAKE_FIND_USE_CMAKE_SYSTEM_PATH=OFF'];
    expect(succeed('cmake', ['-B', 'build', ...hidden], { cwd }).stdout).toContain('cuguard is not in use');
    expect(build()).toEqual({ generated: false, compiled: true });
    expect(contentsOf(path.join(cwd, 'include'))).toEqual(committed);
  });
});

test("the manual's Makefile regenerates before it compiles, and does without cuguard", () => {
  const [, rules] = /^```make\n(.*?)^```/ms.exec(readFileSync(path.join(packageRoot, 'docs/builds.md'), 'utf8'));
  const { cwd, write } = project({
    'cuguard.json': '{"libraries": [], "kernels": ["ops.cu"]}',
    'ops.cu': kernel(1),
    Makefile: `copy: include/cuguard/kernels/ops.hpp\n\tcp $< $@\n${rules}`,
  });
  const env = { PATH: `${cwd}/node_modules/.bin:${process.env.PATH}` };
  const make = () =>
    [succeed('make', ['-j2'], { cwd, env }).stdout, readFileSync(path.join(cwd, 'copy'), 'utf8')].join();
  expect(make()).toContain('x = 1');
  expect(make()).not.toContain('cuguard generate');
  write('ops.cu', kernel(2));
  expect(make()).toContain('x = 2');
  utimesSync(path.join(cwd, 'ops.cu'), new Date(), new Date(Date.now() + 3_600_000)); // a clock that is ahead
  expect(make().match(/cuguard generate/g)).toHaveLength(1);
  write('ops.cu', kernel(3));
  rmSync(path.join(cwd, 'copy'));
  expect(run('make', ['CUGUARD='], { cwd }).exit).toBe(0);
  expect(readFileSync(path.join(cwd, 'copy'), 'utf8')).toContain('x = 2');
});
