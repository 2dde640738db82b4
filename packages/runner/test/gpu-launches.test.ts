// Refused launches, and the line that launched a fault, on a real GPU. Without one, the programs are only compiled.
import { cuguard, needGpu, runJson } from '@cuguard/tools/testing';
import { describe, expect, test } from 'vitest';
import { HEALTHY, compiled, placeOf } from './examples.ts';

const refusals = compiled('refusals', '-g');
// Machine code for sm_75 runs on no later GPU.
const forOldGpu = compiled('refusals', '-g', '-arch=compute_75', '-code=sm_75');
const manyLines = [compiled('many_lines', '-g'), compiled('many_lines', '-g', '--default-stream=per-thread')];

test.for([
  ['deep-grid', { kernel: 'fill', call: 'cuLaunchKernelEx', cause: 'grid.z is 65,536, and the limit is 65,535' }],
  ['empty-grid', { kernel: 'fill', count: 1000, cause: 'grid.x is 0, and must be at least 1' }],
  ['large-block', { cause: 'block.x is 2,048, and the limit is 1,024' }],
  ['launch-bounds', { kernel: 'bounded', cause: expect.stringMatching(/256 threads.* 128, .*__launch_bounds__/) }],
  ['shared-memory', { cause: expect.stringMatching(/65,536 bytes.* 49,152 until cudaFuncAttributeMax/) }],
  ['cooperative', { kernel: 'fill', status: 'CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE' }],
  ['long-copy', { call: 'cuMemcpyHtoD', arguments: expect.stringContaining('16777216 bytes') }],
  ['host-memset', { call: 'cuMemsetD8Async' }],
  ['second-free', { call: 'cuMemFree' }],
])('%s is reported with its line, and its twin is not', ([scenario, failure], context) => {
  needGpu(context, 'shared');
  const { exit, report } = runJson([refusals, scenario]);
  expect(report).toMatchObject({
    exit_code: 0,
    failures: [{ count: 1, ...failure, place: placeOf('refusals', scenario) }],
  });
  expect(exit).toBe(1);
  expect(cuguard(['run', refusals, scenario], HEALTHY)).toMatchObject({ exit: 0, stderr: '' });
});

test('routine statuses do not count', (context) => {
  needGpu(context, 'shared');
  expect(cuguard(['run', refusals, 'routine'])).toMatchObject({ exit: 0, stderr: '' });
});

test('a kernel with no code for the GPU is reported', (context) => {
  needGpu(context, 'shared');
  expect(runJson([forOldGpu, 'large-block'], HEALTHY)).toMatchObject({
    exit: 1,
    report: { failures: [{ kernel: 'fill', code: 209, place: placeOf('refusals', 'large-block') }] },
  });
});

test('a question about a kernel with no code for the GPU does not count', (context) => {
  needGpu(context, 'shared');
  expect(cuguard(['run', forOldGpu, 'question'])).toMatchObject({ exit: 0, stdout: 'finished\n', stderr: '' });
});

describe('one kernel from twenty lines', () => {
  const programFor = (seed) => manyLines[Number(seed % 5 === 4)];

  test.for(Array.from({ length: 50 }, (_, seed) => seed))(
    'seed %i gives the guilty line, and confirms no other',
    (seed, context) => {
      needGpu(context);
      const { stdout, report } = runJson([programFor(seed), String(seed)]);
      const plan = JSON.parse(stdout);
      const guilty = placeOf('many_lines', `line-${plan.line}`);
      const { launches } = report.processes[0].stops[0];
      expect(launches).toContainEqual(
        expect.objectContaining({
          ...guilty,
          replay: plan.in_graph ? expect.objectContaining(placeOf('many_lines', 'replay')) : null,
        }),
      );
      const confirmed = launches.filter(({ label }) => label === 'confirmed');
      expect(confirmed.filter(({ line }) => line !== guilty.line)).toEqual([]);
      // A load or an assertion leaves its grid in the dump, whose parameters then tell the stream, or even the line.
      if (plan.kind > 0 && (!plan.in_graph || plan.passes_line)) expect(confirmed).not.toEqual([]);
    },
  );

  test.for([0, 1, 6, 7, 9])('seed %i has a healthy twin', (seed, context) => {
    needGpu(context, 'shared');
    expect(cuguard(['run', programFor(seed), String(seed)], HEALTHY)).toMatchObject({ exit: 0, stderr: '' });
  });
});
