import { existsSync } from 'node:fs';
import path from 'node:path';
import { findCxxName } from '@cuguard/catalog';
import { type Command, findProgram } from '@cuguard/core';
import { NO_GPU_EXIT_CODE, type Preset, npmScript, presetCommands } from '../build.ts';
import { cmakeArgument } from '../cmake-syntax.ts';
import type { Project } from '../find-project.ts';
import { USUAL_LAYOUT } from '../layout.ts';
import { readIfText } from '../read-if-text.ts';
import { type Replacement, changesForCpu } from './cpu-changes.ts';

const GLOBS_TESTS = /^[^#\n]*\bfile\s*\(\s*GLOB\b[^)]{0,500}\*_test\.cu/m;

export interface TestInstructions {
  /** To be run in the project's root. */
  commands: Command[];
  /** What the project's CMakeLists.txt needs to build the test. None if it has no such file, or finds the test itself. */
  cmakeLines: string[];
  /** Whether that file already calls our CMake function, which a build for the CPU backend needs. */
  callsGenerate: boolean;
  /** The commands of that file which would stop such a build. */
  cpuChanges: Replacement[];
}

function cmakeLinesFor(name: string, { out, layout }: Project): string[] {
  const target = `${name}_test`;
  return [
    'if(NOT CUGUARD_CPU)',
    '  enable_language(CUDA)',
    'endif()',
    'enable_testing()',
    `add_executable(${target} ${cmakeArgument(path.join(layout.testDir, `${target}.cu`))})`,
    `target_include_directories(${target} PRIVATE ${cmakeArgument(layout.sourceDir)} ${cmakeArgument(out)})`,
    `target_compile_features(${target} PRIVATE cuda_std_17)`,
    `add_test(NAME ${name} COMMAND ${target})`,
    `set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE ${NO_GPU_EXIT_CODE})`,
  ];
}

function compileCommand({ prefix, out, layout }: Project, program: string, preset: Preset): Command {
  const common = [`-I${layout.sourceDir}`, `-I${out}`];
  const files = [path.join(layout.testDir, `${program}.cu`).replace(/^-/, './-'), '-o', program];
  if (preset === 'default') return { program: 'nvcc', args: ['-std=c++17', '-arch=native', ...common, ...files] };
  const backend = [`-I${path.join(out, prefix, 'cpu')}`, '-include', 'cuda_runtime.h'];
  const flags = ['-fno-strict-aliasing', '-Wno-unknown-pragmas', '-pthread', '-x', 'c++'];
  return {
    program: findProgram(process.env.CXX ?? '') ?? findCxxName() ?? 'g++',
    args: ['-std=c++17', '-DCUGUARD_CPU', ...common, ...backend, ...flags, ...files],
  };
}

/** What builds and runs all the tests, in a project that has our presets or our npm scripts. */
function projectCommands(root: string, preset: Preset): Command[] | undefined {
  const has = (file: string, text: string) => readIfText(path.join(root, file))?.includes(text);
  if (has('CMakePresets.json', `"${preset}"`)) return Object.values(presetCommands(preset));
  if (!has('package.json', `cmake-js build -O build/${preset}`)) return undefined;
  return [npmScript('build', preset), { program: 'ctest', args: ['--test-dir', `build/${preset}`] }];
}

/** How to build and run the test of the kernel that was added as `name`, with a preset or as it would. */
export function howToTest(project: Project, name: string, preset: Preset): TestInstructions {
  const { root, prefix, out, layout } = project;
  const header = preset === 'cpu' ? 'cpu/cuda_runtime.h' : 'cuguard.cuh';
  const generate = existsSync(path.join(root, out, prefix, header)) ? [] : [{ program: 'cuguard', args: ['generate'] }];
  const cmakeLists = readIfText(path.join(root, 'CMakeLists.txt'));
  const testFolder = layout.testDir === '.' ? '' : `${layout.testDir}/`;
  const findsTests = cmakeLists?.includes('add_kernel_tests(')
    ? layout.testDir === USUAL_LAYOUT.testDir
    : (GLOBS_TESTS.exec(cmakeLists ?? '')?.[0].includes(testFolder) ?? false);
  const callsGenerate = cmakeLists?.includes(`${prefix}_generate(`) ?? false;
  const own = findsTests ? projectCommands(root, preset) : undefined;
  if (own) return { commands: [...generate, ...own], cmakeLines: [], callsGenerate, cpuChanges: [] };
  const program = `${name}_test`;
  return {
    commands: [...generate, compileCommand(project, program, preset), { program: `./${program}`, args: [] }],
    cmakeLines: cmakeLists === undefined || findsTests ? [] : cmakeLinesFor(name, project),
    callsGenerate,
    cpuChanges: changesForCpu(cmakeLists ?? ''),
  };
}
