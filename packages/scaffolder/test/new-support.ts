import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { cuguard, scratch, succeed } from '@cuguard/tools/testing';
import { expect } from 'vitest';
import { machine } from './machine.ts';

export const COMPILERS = ['nvcc', 'gcc', 'g++'];
export const newApp = (env, ...flags) => {
  const cwd = scratch();
  return { cwd, ...cuguard(['new', 'app', ...flags], { cwd, env }) };
};

/** The exit code of `new --run` and the presets that it builds, with a cmake whose programs only exit. */
export function presetsRun({ gpu, cpu = 0, driver = true, required = '' }) {
  const program = (preset, exit) =>
    `mkdir -p build/${preset}/bin; printf '#!/bin/sh\\nexit ${exit}' >build/${preset}/bin/app`;
  const fakes = scratch({
    cmake: `#!/bin/sh
        case "$*" in
          '--preset default') ${program('default', gpu)}; chmod +x build/*/bin/app;;
          '--preset cpu') ${program('cpu', cpu)}; chmod +x build/*/bin/app;;
        esac`,
    'nvidia-smi': `#!/bin/sh\nexit ${driver ? 0 : 9}`,
  });
  const env = machine(...COMPILERS, 'make', 'mkdir', 'chmod');
  const { exit, stdout } = newApp({ ...env, PATH: `${fakes}:${env.PATH}`, CUGUARD_REQUIRE_GPU: required }, '--run');
  return [exit, ...(stdout.match(/(?<=cmake --preset )\w+/g) ?? [])];
}

/** A new project below a path that shells and CMake could misread. */
export function newProject(name, template, ...flags) {
  const cwd = path.join(scratch(), 'my work é & (co)', name);
  expect(cuguard(['new', cwd, '--template', template, ...flags])).toMatchObject({ exit: 0, stderr: '' });
  return cwd;
}

/** Makes the change that each README suggests, and gives its line. */
export function plantBadIndex(file) {
  const planted = readFileSync(file, 'utf8').replace('a * x[i];', 'a * x[i + 1];');
  writeFileSync(file, planted);
  return planted.split('\n').findIndex((line) => line.includes('x[i + 1]')) + 1;
}

/** Adds two sources of one name in subfolders, which need extended lambdas, and a hidden one that must not be built. */
export function addNestedSources(cwd) {
  const source = (name, value) => `__global__ void ${name}_kernel(int* out) { *out = ${value}; }
    int ${name}_value() { return [] __host__ __device__() { return ${value}; }(); }\n`;
  const files = {
    'audio/ops.cu': source('audio', 1),
    'video/filters/ops.cu': source('video', 2),
    '.saved/ops.cu': '__global__ void hidden_kernel() { this does not compile; }\n',
  };
  cpSync(scratch(files), path.join(cwd, 'src'), { recursive: true });
}

export function expectNestedSourcesIn(...binaries) {
  const functions = succeed('nm', ['-C', ...binaries]).stdout.match(/(?<= [Tt] )(audio|video)_value(?=\(\)$)/gm);
  expect(functions?.sort()).toEqual(['audio_value', 'video_value']);
}
