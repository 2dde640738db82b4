// Python's frameworks under `cuguard run`, on a real GPU.
import { CUGUARD, cuguard, run, runJson, runOnGpu, scratch, skipOrFail, skipWithoutGpu } from '@cuguard/tools/testing';
import { describe, expect, test } from 'vitest';
import { HEALTHY, MPI_AS_ANYONE, need, placeOf, sourceOf } from './examples.ts';

const [FRAMEWORKS, TORCH] = ['python/frameworks.py', 'python/torch_faults.py'];

function needPackage(context, name) {
  const script = `import importlib.util, sys; sys.exit(not importlib.util.find_spec("${name}"))`;
  skipWithoutGpu(context);
  skipOrFail(context, run('sh', ['-c', 'python3 -c "$0"', script]).exit === 0 ? '' : `${name} is not installed`);
}

function stopOf(context, name, words, flags = []) {
  needPackage(context, name);
  need(context, 'python3');
  const { exit, stderr, report } = runJson([...flags, '--', 'python3', ...words]);
  expect({ exit, failures: report.failures }).toEqual({ exit: 134, failures: [] });
  return { ...report.processes[0].stops[0], stderr };
}

const POOL_IN = { jax: 'JAX', 'torch-shared': 'PyTorch', 'torch-graphed': 'PyTorch', 'torch-compiled': 'PyTorch' };
const env = { ...process.env, ...MPI_AS_ANYONE, XDG_CACHE_HOME: scratch() };

test.concurrent.for([
  ['torch-compiled', 'torch'],
  ['torch-eager', 'torch'],
  ['torch-graphed', 'torch'],
  ['torch-streams', 'torch'],
  ['torch-shared', 'torch'],
  ['nccl', 'torch'],
  ['triton', 'triton'],
  ['cupy', 'cupy'],
  ['cupy-graphed', 'cupy'],
  ['jax', 'jax'],
  ['numba', 'numba'],
  ['mpi', 'mpi4py', 'mpirun', '-n', '2'],
])(
  'healthy %s gives its usual output, and no report, with or without the fence',
  async ([job, name, ...launcher], context) => {
    needPackage(context, name);
    const command = [...launcher, 'python3', sourceOf(FRAMEWORKS), job];
    const under = (...flags) => [process.execPath, CUGUARD, 'run', ...flags, '--', ...command];
    const [alone, watched] = await Promise.all([command, under()].map((each) => runOnGpu('shared', each, { env })));
    const fenced = await runOnGpu('exclusive', under('--fence'), { env }); // a mistake of the fence's would be a fault
    context.expect(alone, alone.stderr).toMatchObject({ exit: 0, stdout: expect.stringMatching(/\d/) });
    context.expect(watched, watched.stderr).toMatchObject({ exit: 0, stdout: alone.stdout });
    context.expect(watched.stderr).not.toContain('cuguard:');
    context.expect(fenced, fenced.stderr).toMatchObject({ exit: 0, stdout: alone.stdout });
    context.expect(/cannot see inside .* of (\w+)'s pool/.exec(fenced.stderr)?.[1], fenced.stderr).toBe(POOL_IN[job]);
  },
);

test.for(['triton', 'cupy', 'numba'])('a fault in a kernel of %s has the line that launched it', (job, context) => {
  expect(stopOf(context, job, [sourceOf(FRAMEWORKS), job, String(2 ** 40)]).launches).toMatchObject([
    placeOf(FRAMEWORKS, job),
  ]);
});

test.for(['triton', 'cupy', 'numba'])('the fence shows a small overrun in %s, with its array', (job, context) => {
  expect(stopOf(context, job, [sourceOf(FRAMEWORKS), job, '1'], ['--fence'])).toMatchObject({
    launches: [placeOf(FRAMEWORKS, job)],
    buffers: [{ size: 128, pool: null, allocated: placeOf(FRAMEWORKS, `${job}-array`) }],
  });
});

describe('PyTorch', () => {
  test("a bad index has the assertion, and the user's line of the three that use its kernel", (context) => {
    const { stderr, ...stop } = stopOf(context, 'torch', [sourceOf(TORCH), 'lookup']);
    expect(stop).toMatchObject({
      kind: 'assertion',
      kernel: expect.stringMatching(/^at::native::/),
      assertions: [{ condition: expect.stringMatching(/index/i), file: expect.stringContaining('/ATen/') }],
      launches: [{ ...placeOf(TORCH, 'lookup'), label: 'confirmed' }],
    });
    expect(stderr).not.toContain('-lineinfo');
  });

  test('a stale pointer in a graph has the lines of the capture and the replay', (context) => {
    expect(stopOf(context, 'torch', [sourceOf(TORCH), 'stale-graph']).launches).toContainEqual(
      expect.objectContaining({
        ...placeOf(TORCH, 'stale-graph'),
        replay: expect.objectContaining(placeOf(TORCH, 'stale-replay')),
      }),
    );
  });

  test('a fault in a backward pass has the line that started it, as a candidate', (context) => {
    expect(stopOf(context, 'torch', [sourceOf(TORCH), 'backward']).launches).toMatchObject([
      { ...placeOf(TORCH, 'backward'), inferred: true, label: 'candidate' },
    ]);
  });

  test.for(['lookup', 'stale-graph', 'backward'])('%s has a healthy twin', (scenario, context) => {
    needPackage(context, 'torch');
    need(context, 'python3', 'shared');
    expect(cuguard(['run', 'python3', sourceOf(TORCH), scenario], HEALTHY)).toMatchObject({
      exit: 0,
      stdout: 'finished\n',
      stderr: '',
    });
  });
});
