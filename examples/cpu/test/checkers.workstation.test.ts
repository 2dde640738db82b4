// The CPU backend under clang's sanitizers, and under valgrind.
import { CLANG, cuguard, needProgram, scratch } from '@cuguard/tools/testing';
import { describe, expect, test } from 'vitest';
import { check, scenarios } from './portable.ts';
import { SILENT, buildForCpu, once, runWith, withMarkers } from './support.ts';
import { together } from './together.ts';

const VALGRIND = ['-q', '--error-exitcode=99', '--leak-check=full'];

describe('with clang++, and its sanitizers of addresses and undefined behaviour', () => {
  const program = once(() => buildForCpu(CLANG, 'portable/main.cu', '-fsanitize=address,undefined'));

  test.for(scenarios)('%s', async (scenario, context) => {
    needProgram(context, CLANG);
    await check(program(), scenario);
  });
});

test('transpose passes its test under valgrind', async (context) => {
  needProgram(context, 'valgrind');
  const program = await buildForCpu('g++', together([['transpose', 'transpose']]), '-O1');
  expect(await runWith({}, 'valgrind', ...VALGRIND, program, 'transpose')).toMatchObject(SILENT);
});

test('valgrind says nothing when unwritten memory is only copied, or reset', async (context) => {
  needProgram(context, 'valgrind');
  const cwd = scratch({
    'main.cu': `__device__ int kept;
      __global__ void keep(const int* values) { kept = *values; }
      int main() {
        int *values, copy[4];
        cudaMalloc(&values, sizeof copy);
        keep<<<1, 1>>>(values);
        return cudaMemcpy(copy, values, sizeof copy, cudaMemcpyDeviceToHost) + cudaDeviceReset();
      }`,
  });
  expect(cuguard(['cc', 'main.cu', '-o', 'main'], { cwd })).toMatchObject(SILENT);
  expect(await runWith({}, 'valgrind', ...VALGRIND, `${cwd}/main`)).toMatchObject(SILENT);
});

describe('a raw pointer', () => {
  const program = once(() => buildForCpu('g++', 'mistakes.cu', '-O2', '-g1'));
  const underValgrind = async (scenario, env = {}) => runWith(env, 'valgrind', ...VALGRIND, await program(), scenario);

  test.for([
    ['overruns_buffer', 'Invalid write of size 4', '{buffer}'],
    ['overruns_dynamic', 'Invalid write of size 4', '{dynamic}'],
    ['uses_fresh', 'uninitialised value', '{uninitialised}'],
  ])('in %s is caught by valgrind, at its line', async ([scenario, ...expected], context) => {
    needProgram(context, 'valgrind');
    const [wrong, healthy] = await Promise.all([underValgrind(scenario, { WRONG: '1' }), underValgrind(scenario)]);
    const lines = wrong.stderr
      .split('\n')
      .slice(0, 2)
      .map((line) => withMarkers(line));
    expect([wrong.exit, ...lines]).toEqual([99, ...expected.map((text) => expect.stringContaining(text))]);
    expect(healthy).toMatchObject({ exit: 0, output: 'finished\n' });
  });
});
