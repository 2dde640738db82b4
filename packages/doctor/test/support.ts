// A machine made of stand-ins, which is healthy until a test changes one thing about it.
import { copyFileSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { findProgram, templatePath } from '@cuguard/core';
import { afterEach, expect, vi } from 'vitest';
import { scratch, succeed } from '../../../tools/testing/index.ts';
import { VARIABLES } from '../src/facts.ts';
import { diagnose, formatJson, formatText, gatherFacts } from '../src/index.ts';

export const RELEASE = '580.65.06';
export const STRICT = ['-Wall', '-Wextra', '-Wpedantic', '-Werror'];
const CP = findProgram('cp');
export const SLEEP = findProgram('sleep');
export const REAL_PATH = process.env.PATH;

const built = scratch();
const [probe, driver] = ['probe', 'driver.so'].map((name) => path.join(built, name));
succeed('gcc', [...STRICT, '-std=c99', templatePath('doctor/probe.c'), '-o', probe, '-ldl']);
succeed('gcc', [...STRICT, '-shared', '-fPIC', path.join(import.meta.dirname, 'stand-in-driver.c'), '-o', driver]);

export const script = (body) => `#!/bin/sh\n${body}\n`;
export const HANGS = script(`${SLEEP} 60`);

/** A folder with the stand-in driver, named as an installation names it. */
export function driverFolder(release = RELEASE, subfolder = 'lib') {
  const folder = path.join(scratch({ [`${subfolder}/.keep`]: '' }), subfolder);
  copyFileSync(driver, path.join(folder, `libcuda.so.${release}`));
  symlinkSync(`libcuda.so.${release}`, path.join(folder, 'libcuda.so.1'));
  return folder;
}

export function nvcc(release = '13.0', architectures = [75, 80, 86, 89, 90, 100, 103, 120], compile = '') {
  return script(`case "$1" in
    --version) echo 'Cuda compilation tools, release ${release}, V${release}.1' ;;
    --list-gpu-code) printf 'sm_%s\\n' ${architectures.join(' ')} ;;
    --list-gpu-arch) printf 'compute_%s\\n' ${architectures.join(' ')} ;;
    --dryrun) ;;
    *) ${compile} ;;
  esac`);
}

export function smi(rows = [`0, ${RELEASE}, 9.0, 81559, Default, Listed, with a comma`], cuda = '13.0') {
  return script(`if [ $# = 0 ]; then echo '| CUDA Version: ${cuda} |'; else echo '${rows.join('\n')}'; fi`);
}

export const failsWith = (words) => script(`echo "${words}"; exit 9`);

const PROGRAMS = {
  // Most tests have no need to wait for a compiler.
  cc: script(`while [ "$1" != -o ]; do shift; done; ${CP} '${probe}' "$2"`),
  nvcc: nvcc(),
  'nvidia-smi': smi(),
  cmake: script('echo cmake version 3.24.0'),
};
const CLEARED = [
  ...VARIABLES,
  ...['CC', 'CXX', 'CUDA_PATH', 'CUDAARCHS', 'CUDAFLAGS', 'TORCH_CUDA_ARCH_LIST'],
  ...['NVCC_PREPEND_FLAGS', 'NVCC_APPEND_FLAGS'],
];
const usualDriver = driverFolder();

/** The machine's environment. A program that is null is not installed. */
export function environmentWith({ programs = {}, gpus = '90', cuda = 13000, init = 0, env = {} } = {}) {
  const installed = Object.entries({ ...PROGRAMS, ...programs }).filter(([, text]) => text !== null);
  return {
    ...Object.fromEntries(CLEARED.map((name) => [name, undefined])),
    PATH: scratch(Object.fromEntries(installed)),
    LD_LIBRARY_PATH: usualDriver,
    STAND_IN_GPUS: gpus,
    STAND_IN_VERSION: String(cuda),
    STAND_IN_INIT: String(init),
    ...env,
  };
}

/** Settings for a machine without the driver's library, even where the tests' own has one. */
export const NO_LIBRARY = { library: 'libcuda-absent.so.1' };

afterEach(() => vi.unstubAllEnvs());

/** The doctor's JSON for that machine, with its `text`, and `found`, which has "severity id" for each finding. */
export async function examine({ module = RELEASE, files = {}, within = {}, ...machine } = {}) {
  const version = `NVRM version: NVIDIA UNIX x86_64 Kernel Module  ${module}  Sun Jul 27 2025\nGCC version: 12.2.0\n`;
  const root = scratch(module ? { 'proc/driver/nvidia/version': version } : {});
  for (const [name, value] of Object.entries(environmentWith(machine))) vi.stubEnv(name, value);
  const diagnosis = diagnose(await gatherFacts({ root, project: scratch(files), ...within }));
  vi.unstubAllEnvs();

  const report = JSON.parse(formatJson(diagnosis));
  const text = formatText(diagnosis);
  expect(text).not.toMatch(/undefined|null|NaN|\[object/);
  for (const { message, remedy } of report.findings) expect([message, remedy].join('\n')).toMatch(/^.{20,}\n.{20,}$/);
  return { ...report, text, found: report.findings.map(({ severity, id }) => `${severity} ${id}`) };
}
