import { existsSync } from 'node:fs';
import path from 'node:path';
import type { Command } from '@cuguard/core';
import { NO_GPU_EXIT_CODE, buildSteps, testStep } from '../build.ts';
import type { Project } from '../find-project.ts';
import { readIfText } from '../read-if-text.ts';

const GLOBS_TESTS = /^[^#\n]*\bfile\s*\(\s*GLOB\b[^)]{0,500}\*_test\.cu/m;

export interface TestInstructions {
  /** To be run in the project's root. */
  commands: Command[];
  /** What the project's CMakeLists.txt needs to build the test. None if it has no such file, or finds the test itself. */
  cmakeLines: string[];
}

function cmakeLinesFor(name: string, out: string): string[] {
  const target = `${name}_test`;
  const include = /^[\w./-]+$/.test(out) ? out : `"${out.replace(/["$\\]/g, '\\$&')}"`;
  return [
    'enable_language(CUDA)',
    'enable_testing()',
    `add_executable(${target} tests/${target}.cu)`,
    `target_include_directories(${target} PRIVATE src ${include})`,
    `target_compile_features(${target} PRIVATE cuda_std_17)`,
    `add_test(NAME ${name} COMMAND ${target})`,
    `set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE ${NO_GPU_EXIT_CODE})`,
  ];
}

/** How to build and run the test of the kernel that was added as `name`. */
export function howToTest({ root, prefix, out }: Project, name: string): TestInstructions {
  const has = (...parts: string[]) => existsSync(path.join(root, ...parts));
  const generate = has(out, prefix, 'cuguard.cuh') ? [] : [{ program: 'cuguard', args: ['generate'] }];
  const cmakeLists = readIfText(path.join(root, 'CMakeLists.txt'));
  const findsTests = GLOBS_TESTS.test(cmakeLists ?? '');
  if (findsTests && has('CMakePresets.json')) {
    const { configure, build } = buildSteps(root);
    return { commands: [...generate, configure, build, testStep(root)], cmakeLines: [] };
  }
  const program = `${name}_test`;
  const args = ['-std=c++17', '-arch=native', '-Isrc', `-I${out}`, `tests/${program}.cu`, '-o', program];
  return {
    commands: [...generate, { program: 'nvcc', args }, { program: `./${program}`, args: [] }],
    cmakeLines: cmakeLists === undefined || findsTests ? [] : cmakeLinesFor(name, out),
  };
}
