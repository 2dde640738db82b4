// What the tests of several packages share.
import { execFile, spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { gunzipSync } from 'node:zlib';
import { LIBRARIES, readSnapshot } from '@cuguard/catalog';
import { findProgram, listFiles, packageRoot } from '@cuguard/core';
import { afterAll, expect } from 'vitest';
import { toolkitHeaders } from '../src/toolkit-headers.ts';
import { lockOn } from './lock.ts';

export * from './manual.ts';

const scratchRoot = realpathSync(mkdtempSync(path.join(tmpdir(), 'cuguard-test-')));
afterAll(() => rmSync(scratchRoot, { recursive: true, force: true }));

/** A new folder outside the checkout, holding the given files. */
export function scratch(files = {}) {
  const folder = mkdtempSync(`${scratchRoot}/`);
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    writeFileSync(path.join(folder, name), content, { mode: content.startsWith('#!') ? 0o755 : 0o644 });
  }
  return folder;
}

export function contentsOf(folder) {
  return Object.fromEntries(listFiles(folder).map((file) => [file, readFileSync(path.join(folder, file), 'utf8')]));
}

/** A copy of one of the dumps that `npm run dumps` recorded from examples/run/faults.cu. */
export function recordedDump(name) {
  const file = path.join(scratch(), `${name}.nvcudmp`);
  writeFileSync(
    file,
    gunzipSync(readFileSync(path.join(packageRoot, `packages/postmortem/test/dumps/${name}.nvcudmp.gz`))),
  );
  return file;
}

/** A file as a release wrote it. */
export const storedSample = (name) => readFileSync(path.join(packageRoot, 'tools/released/formats', name), 'utf8');

/** Matches JSON that has all of a sample's keys, with values of the same types, and its format and version. */
export function shapeOfSample(name) {
  return JSON.parse(storedSample(name), (key, value) =>
    typeof value === 'object' || key === 'format' || (key === 'version' && typeof value === 'number')
      ? value
      : expect.any(value.constructor),
  );
}

export function run(program, args, { env, ...options } = {}) {
  // nx sets FORCE_COLOR, and Node prints a warning if that meets a user's NO_COLOR.
  const inherited = { ...process.env, FORCE_COLOR: undefined, XDG_CACHE_HOME: scratchRoot };
  const result = spawnSync(program, args, { encoding: 'utf8', env: { ...inherited, ...env }, ...options });
  if (result.error) throw result.error;
  const { stdout, stderr } = result;
  return { exit: result.signal ?? result.status, stdout, stderr, output: stdout + stderr };
}

/** For tests that run side by side. */
export function runLater(program, args, options) {
  return new Promise((resolve, reject) => {
    execFile(program, args, { maxBuffer: 2 ** 26, ...options }, (error, stdout, stderr) => {
      if (typeof error?.code === 'string') reject(error);
      else resolve({ exit: error ? (error.signal ?? error.code) : 0, stdout, stderr, output: stdout + stderr });
    });
  });
}

export function succeed(program, args, options) {
  const result = run(program, args, options);
  expect(result.exit, `${program} ${args.join(' ')}\n${result.output}`).toBe(0);
  return result;
}

/** The bundled command's script. */
export const CUGUARD = path.join(packageRoot, 'dist/cuguard.js');

export function cuguard(args, options) {
  return run(process.execPath, [CUGUARD, ...args], options);
}

/** Runs a command under `cuguard run`, and reads its JSON report too. */
export function runJson(args, options) {
  const file = path.join(scratch(), 'run.json');
  const result = cuguard(['run', '--json', file, ...args], options);
  return { ...result, file, report: JSON.parse(readFileSync(file, 'utf8')) };
}

/** The number of the line whose trailing comment has this word. */
export function markedLine(file, mark) {
  const lines = readFileSync(file, 'utf8').split('\n');
  const index = lines.findIndex((line) => /\S {2,}(?:\/\/|#) (.*)/.exec(line)?.[1].split(' ').includes(mark));
  if (index < 0) throw new Error(`${file} has no line marked ${mark}`);
  return index + 1;
}

/** An environment whose PATH has only the named programs. */
export function onlyPrograms(...names) {
  const folder = scratch();
  for (const name of names) {
    const program = findProgram(name);
    // A script, because a compiler behind a link looks for its own files beside the link.
    if (name === 'nvcc') writeFileSync(path.join(folder, name), `#!/bin/sh\nexec '${program}' "$@"\n`, { mode: 0o755 });
    else symlinkSync(program, path.join(folder, name));
  }
  return { PATH: folder, CXX: '', CUDACXX: '', CUDA_PATH: '', CUDAHOSTCXX: '' };
}

let probed;

/** Why there is no usable GPU, or '' if there is one. It asks plain CUDA, so that no bug of ours can skip a test. */
export function whyNoGpu() {
  if (probed === undefined) {
    const probe = path.join(scratch(), 'gpu_probe');
    succeed('nvcc', ['-x', 'c++', path.join(packageRoot, 'examples/support/gpu_probe.cu'), '-o', probe]);
    const { exit, stdout } = run(probe, []);
    probed = exit === 0 ? '' : stdout.trim();
  }
  return probed;
}

/** Skips the test if there is a reason to. With CUGUARD_REQUIRE_GPU=1, fails it instead. */
export function skipOrFail(context, reason) {
  if (reason && process.env.CUGUARD_REQUIRE_GPU === '1') throw new Error(`CUGUARD_REQUIRE_GPU=1, but: ${reason}`);
  if (reason) context.skip(reason);
}

export const CLANG = findProgram('clang++-19') ?? 'clang++';

export function needProgram(context, name) {
  skipOrFail(context, findProgram(name) ? '' : `${name} is not on PATH`);
}

// Processes that fault together can hang the GPU until it is reset, so tests take turns, across checkouts too.
const gpuLock = lockOn(path.join(tmpdir(), `cuguard-gpu-${process.getuid()}.lock`));

/** Comes before a long build, so that no other test waits for it. It gives no turn on the GPU. */
export function skipWithoutGpu(context) {
  skipOrFail(context, whyNoGpu());
}

/** Gives the test the GPU until it ends. Only a test in which no kernel faults may ask for it 'shared'. */
export function needGpu(context, mode = 'exclusive') {
  skipWithoutGpu(context);
  gpuLock.hold(context, mode);
}

/** For tests that run side by side: gives one command the GPU, in the same modes. */
export const runOnGpu = (mode, command, options) => runLater(...gpuLock.around(mode, command), options);

/** The folder with the headers of the nvcc on PATH. */
export const cudaInclude = (nvcc = 'nvcc') => toolkitHeaders(nvcc);

/** A new include folder, holding what `cuguard generate` writes with these flags. */
export function generated(...flags) {
  const out = scratch();
  const result = cuguard(['generate', '--out', out, ...flags], { cwd: out });
  expect(result).toMatchObject({ exit: 0, stderr: '' });
  return out;
}

/** The toolkits in CUGUARD_TEST_TOOLKITS, or else that of the nvcc on PATH, each with the libraries it has headers for.
 * The snapshot is complete only for those in `inSnapshot`, whose very versions it was made from. */
export function toolkits() {
  const compilers = process.env.CUGUARD_TEST_TOOLKITS?.split(':').map((folder) => path.join(folder, 'bin/nvcc'));
  return (compilers ?? ['nvcc']).map((nvcc) => {
    const include = cudaInclude(nvcc);
    const finds = (header) =>
      run('gcc', ['-E', '-I', include, '-include', header, '-xc', '/dev/null', '-o/dev/null']).exit === 0;
    const release = /release ([\d.]+)/.exec(succeed(nvcc, ['--version']).stdout)[1];
    const wasRead = ({ name, headers, version }) => {
      const condition = readSnapshot(name)
        .versions.map((each) => `${version} == ${each}`)
        .join(' || ');
      const input = `#include <cuda_runtime_api.h>\n#include <${headers[0]}>\n#if !(${condition})\n#error\n#endif\n`;
      return run('gcc', ['-E', '-I', include, '-xc', '-', '-o/dev/null'], { input }).exit === 0;
    };
    let libraries, inSnapshot; // found on first use, since each takes a run of gcc for every library
    return {
      release,
      nvcc,
      include,
      get libraries() {
        return (libraries ??= LIBRARIES.filter(({ headers }) => finds(headers[0])));
      },
      get inSnapshot() {
        return (inSnapshot ??= this.libraries.filter(wasRead));
      },
    };
  });
}

export function needLibrary(context, { release, libraries }, name) {
  const isThere = libraries.some((library) => library.name === name);
  skipOrFail(context, isThere ? '' : `CUDA ${release} here has no headers for ${name}; see tools/install-cuda`);
}
