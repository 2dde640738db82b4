import path from 'node:path';
import { findProgram } from '@cuguard/core';
import { describe, expect, test } from 'vitest';
import { scratch, succeed, toolkits } from '../../../tools/testing/index.ts';
import { REAL_PATH, environmentWith, examine, failsWith, nvcc, script } from './support.ts';

test.for([
  ['error no-toolkit', { programs: { nvcc: null } }, /nvcc is not on PATH\. .*[Tt]o build for a GPU/],
  ['error no-toolkit', { env: { CUDACXX: '/no/nvcc' } }, /CUDACXX names \/no\/nvcc/],
  ['error toolkit-too-old', { programs: { nvcc: nvcc('11.8') } }, /11\.8.*12\.0/],
  ['error program-failed', { programs: { nvcc: failsWith('It is broken') } }, /nvcc failed.*It is broken/],
  ['error program-failed', { programs: { nvcc: '#!/no/shell\n' } }, /cannot be started/],
  ['error program-failed', { programs: { nvcc: script('echo other') } }, /its version is not in/],
  ['warning no-cmake', { programs: { cmake: null } }, /3\.24/],
  ['warning cmake-too-old', { programs: { cmake: script('echo cmake version 3.9.6') } }, /3\.9\.6.*3\.24/],
  ['warning program-failed', { programs: { cmake: script('exit 7') } }, /cmake failed.*exit code 7/],
  ['warning launch-blocking', { env: { CUDA_LAUNCH_BLOCKING: '1' } }, /cuguard run/],
  ['warning coredump-armed', { env: { CUDA_ENABLE_COREDUMP_ON_EXCEPTION: '1' } }, /last fault.*cuguard run/],
  ['warning waits-on-exception', { env: { CUDA_DEVICE_WAITS_ON_EXCEPTION: '1' } }, /hang/],
  ['warning forced-ptx-jit', { env: { CUDA_FORCE_PTX_JIT: '1' } }, /ignore machine code/],
])('%s, case %#', async ([finding, machine, words]) => {
  const { found, findings } = await examine(machine);
  expect(found).toEqual([finding]);
  expect(`${findings[0].message} ${findings[0].remedy}`).toMatch(words);
});

test('switches that are off, and CMake 4, are fine', async () => {
  const env = { CUDA_LAUNCH_BLOCKING: '0', CUDA_ENABLE_COREDUMP_ON_EXCEPTION: '' };
  const report = await examine({ env, programs: { cmake: script('echo cmake version 4.0.0-rc1') } });
  expect(report).toMatchObject({ found: [], environment: env, cmake: { version: '4.0.0' } });
});

test('an nvcc that does not read NVCC_CCBIN is noticed', async () => {
  const calling = (compiler) => nvcc().replace('--dryrun)', `--dryrun) echo '#$ ${compiler} -DA -E -x c++' >&2`);
  const using = (compiler) => ({
    programs: { nvcc: calling(compiler), gcc: script(''), other: script('') },
    env: { NVCC_CCBIN: 'other' },
  });
  expect((await examine(using('gcc'))).found).toEqual(['warning ccbin-ignored']);
  expect(await examine(using('other'))).toMatchObject({ found: [], host_compiler: { chosen_by: 'NVCC_CCBIN' } });
});

const gcc = findProgram('gcc');
const gccVersion = succeed(gcc, ['-dumpfullversion']).stdout.trim();
const future = path.join(scratch({ gcc: script(`exec '${gcc}' -U__GNUC__ -D__GNUC__=99 "$@"`) }), 'gcc');

function withToolkit(toolkit, env = {}) {
  const PATH = `${environmentWith({ programs: { nvcc: null } }).PATH}:${REAL_PATH}`;
  return examine({ cuda: 99000, env: { PATH, CUDACXX: toolkit.nvcc, ...env } });
}

describe.for(toolkits())('the real nvcc $release', (toolkit) => {
  test('gives its version, its architectures and the compiler that it calls', async () => {
    expect(await withToolkit(toolkit)).toMatchObject({
      found: [],
      toolkit: { version: expect.stringContaining(toolkit.release), architectures: expect.arrayContaining([80, 90]) },
      host_compiler: { command: 'gcc', path: gcc, version: `gcc ${gccVersion}`, chosen_by: null },
      host_compiler_outside_cmake: null,
    });
  });

  test('refuses a compiler from the future', async () => {
    const report = await withToolkit(toolkit, { NVCC_PREPEND_FLAGS: `-ccbin ${path.dirname(future)}` });
    expect(report).toMatchObject({
      found: ['error unsupported-compiler'],
      host_compiler: { path: future, version: expect.stringMatching(/^gcc 99\./), chosen_by: 'NVCC_PREPEND_FLAGS' },
    });
    expect(report.findings[0].message).toMatch(/later than \d+/);
  });
});

describe('the choice of compiler', () => {
  const [toolkit] = toolkits();

  test('an unsupported one is a warning where the check is turned off', async () => {
    const { found, findings } = await withToolkit(toolkit, {
      NVCC_APPEND_FLAGS: `-allow-unsupported-compiler -ccbin=${future}`,
    });
    expect(found).toEqual(['warning unsupported-compiler']);
    expect(findings[0].message).toContain('NVCC_APPEND_FLAGS turns this check off');
  });

  test("CUDAHOSTCXX is CMake's, and the one that nvcc uses by itself is checked too", async () => {
    const report = await withToolkit(toolkit, { CUDAHOSTCXX: '/no/g++', NVCC_PREPEND_FLAGS: `-ccbin ${future}` });
    expect(report).toMatchObject({
      found: ['error cannot-compile', 'warning unsupported-compiler'],
      host_compiler: { command: '/no/g++', path: null, chosen_by: 'CUDAHOSTCXX' },
      host_compiler_outside_cmake: { path: future },
    });
  });
});
