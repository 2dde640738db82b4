// For the tests that install cuguard outside the checkout, in each way that a user can, and run every command there.
import { cpSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import * as api from '@cuguard/api';
import { PROJECT_TEMPLATES, kernelTemplates, packageRoot } from '@cuguard/core';
import { contentsOf, cuguard, recordedDump, run, scratch, succeed } from '@cuguard/tools/testing';
import { expect } from 'vitest';

export const NPM_FLAGS = ['--no-audit', '--no-fund', '--prefer-offline'];

// What `npm run` puts in the environment would lead the inner npm back to this checkout.
export const env = Object.fromEntries(
  Object.keys(process.env)
    .filter((name) => /^npm_(package|lifecycle|config_(local_prefix|workspace))/.test(name))
    .map((name) => [name, undefined]),
);

/** A git repository with the working tree's files, and nothing built or installed. */
export function freshClone() {
  const cwd = scratch();
  const listed = succeed('git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard'], { cwd: packageRoot });
  for (const file of listed.stdout.split('\0').filter((name) => name && existsSync(path.join(packageRoot, name)))) {
    cpSync(path.join(packageRoot, file), path.join(cwd, file));
  }
  const identity = ['-c', 'user.name=test', '-c', 'user.email=test@example.com', '-c', 'commit.gpgsign=false'];
  for (const args of [['init'], ['add', '.'], [...identity, 'commit', '-m', 'Copy']]) succeed('git', args, { cwd });
  return cwd;
}

// Its buffer has one element.
const FILLS_AN_ELEMENT_PER_ARGUMENT = `__global__ void fill(int* out) { out[threadIdx.x] = 1; }
int main(int count, char**) {
  int* out;
  cudaMalloc(&out, sizeof(int));
  fill<<<1, count>>>(out);
  puts(cudaGetErrorString(cudaDeviceSynchronize()));
  cudaFree(out);
}
`;

/** Runs every command, each so far that it needs its own part of the package. */
export function expectEveryCommandRuns(command) {
  const cwd = scratch({ 'old/Makefile': 'all:\n\tnvcc step.cu\n', 'old/step.cu': 'void step() { cudaFree(0); }\n' });
  const used = new Set();
  const use = (folder, ...args) => {
    used.add(args[0]);
    return run(command, args, {
      cwd: path.join(cwd, folder),
      env: { PATH: `${path.dirname(command)}:${process.env.PATH}` },
    });
  };
  const expectSays = (words, ...args) =>
    expect(use(...args)).toMatchObject({ exit: 0, output: expect.stringContaining(words) });

  // The checkout's projects are those that the other tests build. The headers differ, by the version in them.
  const ownFilesOf = (project) =>
    Object.entries(contentsOf(project)).filter(([file]) => !file.endsWith('detail/settings.h'));
  for (const template of Object.keys(PROJECT_TEMPLATES)) {
    expectSays('Created', '.', 'new', template, '--template', template, '--kernel', ...kernelTemplates());
    const fromCheckout = path.join(scratch(), template);
    expect(cuguard(['new', fromCheckout, '--template', template, '--kernel', ...kernelTemplates()]).exit).toBe(0);
    expect(ownFilesOf(path.join(cwd, template))).toEqual(ownFilesOf(fromCheckout));
  }
  expectSays('up to date', 'node-addon', 'generate', '--check');
  expectSays('Build: Make', 'old', 'init');
  expectSays('Added scan as sums', 'old', 'add', 'scan', 'sums');
  expect(use('old', 'audit')).toMatchObject({ exit: 1, stdout: expect.stringContaining('[unchecked-call]') });
  expect(use('old', 'audit', '--fix').exit).toBe(0);
  expect(use('.', 'run', '--', 'sh', '-c', 'echo $LD_PRELOAD; exit 7')).toMatchObject({
    exit: 7,
    stderr: '',
    stdout: expect.stringContaining('preload'),
  });
  writeFileSync(path.join(cwd, 'fill.cu'), FILLS_AN_ELEMENT_PER_ARGUMENT);
  expect(use('.', 'cc', '--check', 'memory', 'fill.cu', '-o', 'fill')).toMatchObject({ exit: 0, output: '' });
  expect(run('./fill', [], { cwd })).toMatchObject({ exit: 0, output: 'no error\n' });
  const overrun = run('./fill', ['one more'], { cwd });
  expect(overrun.exit).not.toBe(0);
  expect(overrun.stderr).toMatch(/in kernel fill.*fill\.cu:1\b/s);
  expectSays('in kernel wild_store', '.', 'explain', recordedDump('wild-store'));
  expect(JSON.parse(use('.', 'doctor', '--format', 'json').stdout).toolkit.version).toMatch(/^\d+\./);
  expect(
    use('.', '--help')
      .stdout.split('Commands:')[1]
      .match(/(?<=^ {2})(?!help)\w+/gm)
      .sort(),
  ).toEqual([...used].filter((each) => each !== '--help').sort());
}

export function blocksIn(page) {
  const text = readFileSync(path.join(packageRoot, page), 'utf8');
  return [...text.matchAll(/^```ts\n(.*?)^```/gms)].map(([, code]) => code);
}

/** Type-checks and runs the manual's examples of the API, from a folder that has cuguard in its node_modules. */
export function expectApiExamplesRun(folder) {
  const blocks = blocksIn('docs/typescript.md');
  const files = blocks.map((_, index) => `example-${index}.mts`);
  files.forEach((file, index) => writeFileSync(path.join(folder, file), blocks[index]));
  const tsc = path.join(packageRoot, 'node_modules/typescript/bin/tsc');
  succeed(process.execPath, [tsc, '--strict', '--module', 'nodenext', ...files], { cwd: folder });

  const repository = {
    Makefile: 'all:\n\tnvcc step.cu\n',
    'step.cu': 'void step(int* p) { cudaMemset(p, 0, 4); }\nvoid stop(int* p) noexcept { cudaMemset(p, 0, 4); }\n',
  };
  const outputOf = (file) =>
    succeed(process.execPath, [path.join(folder, file.replace('.mts', '.mjs'))], { cwd: scratch(repository) }).output;
  expect(files.map(outputOf)).toEqual([
    expect.stringMatching(/^saxpy_kernel: cuguard\/kernels\/saxpy\.hpp\ncmake --preset /),
    expect.stringMatching(/^1 fixed\nline 3, unchecked-call: .*noexcept.*\nno new findings\n$/),
    expect.stringMatching(/cudaErrorIllegalAddress.*\ncannot read job\.log: no such file/s),
  ]);
  const functions = Object.keys(api).filter((name) => /^[a-z]/.test(name) && typeof api[name] === 'function');
  expect(functions.filter((name) => !blocks.join().includes(`await ${name}(`))).toEqual([]);
}
