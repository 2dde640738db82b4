import { OLDEST_CMAKE, findToolkit, requireCxxCompiler, requireHostCompiler, whyNoToolkit } from '@cuguard/catalog';
import { type Command, ToolError, captureOutput, findProgram } from '@cuguard/core';

/** A scaffolded program exits with this where it finds no GPU. CTest reads it as "skipped". */
export const NO_GPU_EXIT_CODE = 77;

/** The presets of a scaffolded project that build for the GPU, and for the CPU backend. */
export type Preset = 'default' | 'cpu';

export const presetFor = (whyNotGpu: string | undefined): Preset => (whyNotGpu ? 'cpu' : 'default');

/** Fails unless the preset's compilers are installed. A wrong CUDACXX fails either preset. */
export function requireCompilers(preset: Preset): void {
  const toolkit = whyNoToolkit() ? undefined : findToolkit();
  requireCxxCompiler();
  if (toolkit && preset === 'default') requireHostCompiler(toolkit);
}

/** Fails unless the tools that build a project, other than its compilers, are installed. */
export function requireBuildTools(): void {
  const cmake = findProgram('cmake');
  if (!cmake) throw new ToolError(`cmake is not on PATH. Install CMake ${OLDEST_CMAKE} or later.`);
  const version = /\d+\.\d+/.exec(captureOutput({ program: cmake, args: ['--version'] }, 'give its version'))?.[0];
  if (version && version.localeCompare(OLDEST_CMAKE, 'en', { numeric: true }) < 0) {
    throw new ToolError(`${cmake} is version ${version}. Install CMake ${OLDEST_CMAKE} or later.`);
  }
  if (!process.env.CMAKE_GENERATOR && !findProgram('make')) {
    throw new ToolError('make is not on PATH. Install it, or install Ninja and set CMAKE_GENERATOR=Ninja.');
  }
}

/** The commands of a project that has our presets. */
export function presetCommands(preset: Preset): Record<'configure' | 'build' | 'test', Command> {
  return {
    configure: { program: 'cmake', args: ['--preset', preset] },
    build: { program: 'cmake', args: ['--build', '--preset', preset] },
    test: { program: 'ctest', args: ['--preset', preset] },
  };
}

/** A script of a project that has our package.json. */
export function npmScript(name: string, preset: Preset): Command {
  return { program: 'npm', args: ['run', preset === 'cpu' ? `${name}:cpu` : name] };
}
