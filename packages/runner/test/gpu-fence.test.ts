// `cuguard run --fence` on a real GPU. Without one, the programs are only compiled.
import path from 'node:path';
import { packageRoot } from '@cuguard/core';
import { cuguard, generated, needGpu, runJson, scratch, skipWithoutGpu, succeed } from '@cuguard/tools/testing';
import { describe, expect, test } from 'vitest';
import { HEALTHY, compiled, placeOf } from './examples.ts';

const program = compiled('overruns', '-g');
const at = (mark) => placeOf('overruns', mark);
const fenced = (mode, scenario, options) => runJson([`--fence=${mode}`, program, scenario], options);

const ARRAY = { size: 4004, allocated: at('allocated') };
const CLEAN = { exit: 0, stdout: 'finished\n', report: { warnings: [] } };

test.for([
  ['aligned', 'many-past', 'fill', { ...ARRAY, freed: null }],
  ['exact', 'one-past', 'fill', ARRAY],
  ['exact', 'read-past', 'peek', ARRAY],
  ['start', 'one-before', 'fill', ARRAY],
  ['start', 'read-before', 'peek', ARRAY],
  ['aligned', 'named', 'add', { ...ARRAY, access: { kind: 'past_end', distance: 36 } }],
  ['aligned', 'wrapped', 'add', { ...ARRAY, access: { kind: 'wrapped', distance: 2 ** 34 } }],
  ['aligned', 'pitched', 'fill', { size: 1536, allocated: at('pitched') }],
  ['aligned', 'after-free', 'fill', { ...ARRAY, freed: at('freed') }],
  ['aligned', 'after-async-free', 'fill', { allocated: at('async'), freed: at('async-freed') }],
  ['aligned', 'stale-graph', 'fill', { ...ARRAY, freed: at('freed') }],
])('%s: %s has its lines and its buffer, and its twin passes', ([mode, scenario, kernel, buffer], context) => {
  needGpu(context);
  const { exit, report, stderr } = fenced(mode, scenario);
  expect(exit, stderr).toBe(134);
  const [stop] = report.processes[0].stops;
  expect(stop, stderr).toMatchObject({
    kind: 'illegal_address',
    frames: expect.arrayContaining([expect.objectContaining(at(kernel))]),
  });
  if (kernel === 'fill') expect(stop.launches[0]).toMatchObject(at('launched'));
  expect(
    stop.buffers.filter(({ access, size }) => access || size > 256),
    stderr,
  ).toMatchObject([buffer]);
  expect(fenced(mode, scenario, HEALTHY)).toMatchObject(CLEAN);
});

test('without the fence, a small overrun goes unnoticed', (context) => {
  needGpu(context);
  expect(cuguard(['run', program, 'many-past'])).toMatchObject({ exit: 0, stderr: '' });
});

test.for([
  ['aligned', 'one-past', { first: 4004, last: 4007, buffer: ARRAY }],
  ['start', 'many-past', { first: 4004, last: 4095, buffer: ARRAY }],
  ['exact', 'one-before', { first: -4, last: -1, buffer: ARRAY }],
  ['aligned', 'poisoned', { first: 8, last: 11, after_free: true, buffer: ARRAY }],
])('%s: the pattern shows %s', ([mode, scenario, damage], context) => {
  needGpu(context);
  expect(fenced(mode, scenario)).toMatchObject({
    exit: 1,
    stdout: 'finished\n',
    report: { fence: { damage: [damage] } },
  });
});

test.for([
  ['fresh', /^cuguard: fenced 9 allocations/],
  ['waits', /^cuguard: fenced 2 allocations/],
  ['graph-memory', /unfenced +1 allocation .* while a graph was being captured/],
  ['many', /unfenced +\d\d,\d{3} allocations .* capacity/],
  ['full', /moved .* to the host's memory/],
  ['shared', /^cuguard: fenced 1 allocation /],
])('healthy code works: %s', ([scenario, closing], context) => {
  needGpu(context);
  expect(fenced('aligned', scenario)).toMatchObject({ ...CLEAN, stderr: expect.stringMatching(closing) });
});

test('copies and sets are refused where the driver refuses them without the fence', (context) => {
  needGpu(context);
  const copies = compiled('copies', '-lcuda');
  for (const scenario of ['copies', 'batches', 'nodes']) {
    const { stdout } = succeed(copies, [scenario]);
    expect(stdout).toMatch(/^(cu\w+ 0 1\n)*finished\n$/);
    for (const mode of ['aligned', 'start'])
      expect(cuguard(['run', `--fence=${mode}`, copies, scenario]).stdout).toBe(stdout);
  }
});

test('a texture that the alignment breaks is explained, and works under the mode that is advised', (context) => {
  needGpu(context, 'shared');
  expect(fenced('aligned', 'texture').stderr).toMatch(/A texture could not be created.*--fence=start/);
  expect(fenced('start', 'texture')).toMatchObject(CLEAN);
});

describe("cuguard's own buffers", () => {
  const source = path.join(packageRoot, 'examples/faults/fence/guarded.cu');
  const guarded = path.join(scratch(), 'guarded');
  const run = (scenario) => runJson(['--fence=exact', guarded, scenario], { env: { CUGUARD_FENCE: '1' } });

  test('are fenced on the device and on the host', (context) => {
    skipWithoutGpu(context);
    const includes = [generated(), path.join(packageRoot, 'examples/support')].map((folder) => `-I${folder}`);
    succeed('nvcc', ['-std=c++17', '-g', '-lineinfo', '-arch=native', ...includes, source, '-o', guarded]);
    needGpu(context);
    expect(run('one-past').report.processes[0].stops[0].buffers).toMatchObject([
      { size: 4004, allocated: { file: source } },
    ]);
    expect(run('pinned').report.processes[0].stops[0]).toMatchObject({ kind: 'illegal_address', kernel: 'fill' });
    expect(run('healthy')).toMatchObject(CLEAN);
  });
});
