// Which host compiler nvcc calls, and whether it accepts it. Both come from nvcc itself.
import { devNull } from 'node:os';
import path from 'node:path';
import { findProgram } from '@cuguard/core';
import type { HostCompiler } from '../facts.ts';
import type { Ask } from './ask.ts';

const NVCC_FLAGS = ['NVCC_APPEND_FLAGS', 'NVCC_PREPEND_FLAGS'];
const CMAKE_FLAGS = ['CUDAFLAGS', 'CUDACXX'];
const CCBIN = /(?:^|\s)(?:-ccbin|--compiler-bindir)[= ]+(\S+)/;
const ALLOW_ANY = /(?<!\S)--?allow-unsupported-compiler(?!\S)/g;

// Many compilers also claim to be gcc or clang, so those two are last.
const FAMILIES = [
  ['nvc++', '__NVCOMPILER_MAJOR__', '__NVCOMPILER_MINOR__'],
  ['icx', '__INTEL_LLVM_COMPILER'],
  ['icc', '__INTEL_COMPILER'],
  ['clang', '__clang_major__', '__clang_minor__', '__clang_patchlevel__'],
  ['gcc', '__GNUC__', '__GNUC_MINOR__', '__GNUC_PATCHLEVEL__'],
];

export interface Choice {
  variable: string;
  compiler: string;
}

function choiceIn(variables: string[]): Choice | undefined {
  return variables.flatMap((variable) => {
    const compiler = CCBIN.exec(process.env[variable] ?? '')?.[1];
    return compiler ? { variable, compiler } : [];
  })[0];
}

/** The host compiler that CMake would name to nvcc, if any. */
export function choiceOfCMake(): Choice | undefined {
  const { CUDAHOSTCXX } = process.env;
  return choiceIn(CMAKE_FLAGS) ?? (CUDAHOSTCXX ? { variable: 'CUDAHOSTCXX', compiler: CUDAHOSTCXX } : undefined);
}

/** In the order in which they override each other. */
function choices(given: Choice | undefined): Choice[] {
  const { NVCC_CCBIN } = process.env;
  const [appended, prepended] = NVCC_FLAGS.map((variable) => choiceIn([variable]));
  const fallback = NVCC_CCBIN ? { variable: 'NVCC_CCBIN', compiler: NVCC_CCBIN } : undefined;
  return [appended, given, prepended, fallback].filter((choice) => choice !== undefined);
}

/** Whether nvcc's command is that choice, which may be a compiler or a folder that holds gcc. */
function isChoice(command: string, { compiler }: Choice): boolean {
  return [compiler, `${compiler}/gcc`].some((each) => path.normalize(each) === path.normalize(command));
}

/** nvcc puts its own folders before PATH, and in a conda environment those may hold a gcc. */
function locate(command: string, searched: string | undefined): string | undefined {
  if (command.includes('/') || searched === undefined) return findProgram(command);
  return searched.split(path.delimiter).flatMap((folder) => findProgram(`${folder || '.'}/${command}`) ?? [])[0];
}

async function versionOf(ask: Ask, compiler: string): Promise<string | undefined> {
  const { stdout } = await ask(compiler, ['-E', '-dM', '-x', 'c', devNull]);
  const valueOf = (macro: string) => new RegExp(`^#define ${macro} (\\d+)`, 'm').exec(stdout)?.[1];
  const [family, ...macros] = FAMILIES.find((each) => each.slice(1).every(valueOf)) ?? [];
  return family && `${family} ${macros.map(valueOf).join('.')}`;
}

export async function gatherHostCompiler(ask: Ask, nvcc: string, given?: Choice): Promise<HostCompiler> {
  const env = Object.fromEntries(NVCC_FLAGS.map((name) => [name, process.env[name]?.replace(ALLOW_ANY, '')]));
  // Compiling, unlike preprocessing, also shows a C or C++ library whose headers this nvcc cannot read.
  const args = [...(given ? ['-ccbin', given.compiler] : []), '-ptx', '-x', 'cu', devNull, '-o', '-'];
  const [{ failure }, plan] = await Promise.all([ask(nvcc, args, env), ask(nvcc, ['--dryrun', ...args], env)]);

  const called = /^#\$ (?!\w+=)((?:"[^"]*"|[^\s"])+) (?:.* )?-E /m.exec(plan.stderr)?.[1]?.replaceAll('"', '');
  const choice = choices(given).find((each) => called === undefined || isChoice(called, each));
  const command = called ?? choice?.compiler;
  const found = called && locate(called, /^#\$ PATH=(.*)/m.exec(plan.stderr)?.[1]);
  return {
    command,
    path: found,
    version: found && (await versionOf(ask, found)),
    chosenBy: choice?.variable,
    failure,
    checkDisabledBy: [...NVCC_FLAGS, ...CMAKE_FLAGS].find((name) => process.env[name]?.match(ALLOW_ANY)),
  };
}
