// Builds and runs templates/doctor/probe.c, which asks the driver's library itself.
import path from 'node:path';
import { findProgram, templatePath } from '@cuguard/core';
import type { DriverAnswer, Gpu } from '../facts.ts';
import type { Ask } from './ask.ts';
import { realPathOf } from './files.ts';

/** The driver's answer, or why it could not be asked. */
export type Probe = (env?: NodeJS.ProcessEnv) => Promise<DriverAnswer | string>;

const COMPUTE_MODES: Record<number, Gpu['computeMode']> = { 0: 'default', 2: 'prohibited', 3: 'exclusive' };

// With these, the driver would make files for a dump.
const NO_DUMPS = { CUDA_ENABLE_COREDUMP_ON_EXCEPTION: undefined, CUDA_ENABLE_USER_TRIGGERED_COREDUMP: undefined };

function valueIn(lines: string, key: string): string | undefined {
  return new RegExp(`^${key} (.+)`, 'm').exec(lines)?.[1];
}

function numberIn(lines: string, key: string): number | undefined {
  const value = valueIn(lines, key);
  return value && /^-?\d+$/.test(value) ? Number(value) : undefined;
}

function readGpu(lines: string, index: number): Gpu {
  const [major, minor, watchdog, mode] = ['major', 'minor', 'watchdog', 'mode'].map((key) => numberIn(lines, key));
  return {
    index,
    name: valueIn(lines, 'name'),
    architecture: major === undefined || minor === undefined ? undefined : 10 * major + minor,
    memoryBytes: numberIn(lines, 'memory'),
    watchdog: watchdog === undefined ? undefined : watchdog !== 0,
    computeMode: mode === undefined ? undefined : COMPUTE_MODES[mode],
  };
}

function readAnswer(output: string, name: string): DriverAnswer {
  const [head = '', ...gpus] = output.split(/^gpu \d+$/m);
  const [unloadable, library] = [valueIn(head, 'unloadable'), valueIn(head, 'library')];
  // The loader names the file that it lacks, which may be one that the library needs. The second is musl's wording.
  const isMissing = [`${name}: cannot open shared object file: No such file`, `${name}: No such file`].some((words) =>
    unloadable?.includes(words),
  );
  const version = numberIn(head, 'version');
  return {
    isMissing,
    loadError: isMissing ? undefined : unloadable,
    library: library && realPathOf(library),
    cudaVersion: version ? `${Math.floor(version / 1000)}.${Math.floor((version % 1000) / 10)}` : undefined,
    status: numberIn(head, 'status'),
    gpus: numberIn(head, 'count') === gpus.length ? gpus.map(readGpu) : undefined,
  };
}

/** The system's own come first, because another may give its programs a library path of its own. */
function compilers(): string[] {
  const named = ['CC', 'CXX', 'CUDAHOSTCXX', 'NVCC_CCBIN'].map((variable) => process.env[variable]);
  const found = ['cc', 'gcc', 'clang', 'c++', 'g++', 'clang++', ...named].flatMap(
    (name) => (name ? findProgram(name) : undefined) ?? [],
  );
  return found.filter((each, index) => found.findIndex((other) => realPathOf(other) === realPathOf(each)) === index);
}

/** Why the probe could not be built, if it could not. */
async function build(ask: Ask, program: string): Promise<string | undefined> {
  const args = ['-x', 'c', '-std=gnu99', templatePath('doctor', 'probe.c'), '-o', program, '-ldl'];
  let reason: string | undefined;
  for (const compiler of compilers()) {
    const { failure } = await ask(compiler, args);
    if (!failure) return undefined;
    reason ??= `${compiler} could not build the probe: ${failure.reason}`;
    if (failure.timedOut) break;
  }
  return reason ?? 'there is no C or C++ compiler to build the probe with';
}

export async function buildProbe(ask: Ask, folder: string | undefined, library: string): Promise<Probe> {
  if (!folder) return () => Promise.resolve('no temporary folder could be made for the probe');
  const program = path.join(folder, 'probe');
  const whyNot = await build(ask, program);
  return async (env) => {
    if (whyNot) return whyNot;
    const { stdout, failure } = await ask(program, [library], { ...NO_DUMPS, ...env });
    if (!valueIn(stdout, 'loading')) {
      return `the probe did not run in ${path.dirname(folder)}: ${failure?.reason ?? 'it printed nothing'}`;
    }
    return { ...readAnswer(stdout, library), failure };
  };
}
