// What the CPU backend finds by itself, and what it lets AddressSanitizer find.
import { readFileSync, readdirSync } from 'node:fs';
import path from 'node:path';
import { cuguard, scratch } from '@cuguard/tools/testing';
import { describe, expect, test } from 'vitest';
import { buildForCpu, once, runWith, withMarkers } from './support.ts';

const plain = once(() => buildForCpu('g++', 'mistakes.cu', '-O2', '-g1', '-U_FORTIFY_SOURCE', '-D_FORTIFY_SOURCE=2'));
const sanitized = once(() => buildForCpu('g++', 'mistakes.cu', '-g1', '-fsanitize=address'));

const WRONG = { WRONG: '1' };
const HEALTHY = { exit: 0, output: 'finished\n' };
const ORDERS = ['forward', 'reverse', '1', '2'];
const NOWHERE = 'an unknown line';

async function run(scenario, env = {}, program = plain) {
  const { exit, stdout, output } = await runWith(env, await program(), scenario);
  return { exit, stdout: withMarkers(stdout), output: withMarkers(output) };
}

const barrier = (details, ...place) => ['divergent barrier', details, ...place];
const fault = (details, ...place) => ['fault', details, ...place];

// Each is [headline, details, place, block, thread, status].
const STOPS = {
  early_return: barrier("only 16 of the block's 64 threads came here; 48 have left the kernel", '{early}', 1, 0),
  two_barriers: barrier("only 16 of the block's 64 threads came here; 48 wait elsewhere, as at {two}", '{two}', 0, 0),
  uneven_loop: barrier("only 1 of the block's 64 threads came here; 63 have left the kernel", '{loop}', 0, 40),
  wide_mask: barrier(
    'only 8 of the 32 lanes of mask 0xffffffff came here; 24 wait elsewhere, as at {after_shuffle}',
    '{shuffle}',
    0,
    0,
  ),
  narrow_mask: barrier('lane 16 is not in its own mask 0xffff', '{mask}', 0, 16),
  odd_width: fault("a shuffle's width must be a power of two up to 32, not 9", '{width}', 0, 0),
  shared_index: ['out-of-bounds access', 'index 64, size 64', '{shared_index}', 0, 63, 'cudaErrorAssert (710)'],
  asserts: fault('assertion failed: threadIdx.x + wrong < 64', '{assert}', 0, 63, 'cudaErrorAssert (710)'),
  traps: fault('it called __trap', '{trap}', 0, 3),
  wild_store: fault('illegal address 0x10', NOWHERE, 0, 5, 'cudaErrorIllegalAddress (700)'),
  recurses: fault('its stack of 262144 bytes overflowed', NOWHERE, 0, 0, 'cudaErrorIllegalAddress (700)'),
  // On Arm, as on a GPU, that is no fault.
  ...(process.arch === 'x64' && {
    divides: fault('an integer division by zero, or one that overflowed', NOWHERE, 0, 0),
  }),
};

describe.for(Object.entries(STOPS))('%s', ([kernel, [headline, details, place, block, thread, status]]) => {
  const report = [
    `cuguard: ${headline} in kernel ${kernel}`,
    details,
    `at        ${place}, block (${block},0,0), thread (${thread},0,0)`,
    'launched  {launch}, grid 2, block 64, device 0 (confirmed)',
    `noticed   {wait}, cudaDeviceSynchronize() returned ${status ?? 'cudaErrorLaunchFailure (719)'}`,
    'The CUDA context is lost. Restart the process to use this GPU again.\n',
  ].join('\n  ');

  test('is a fatal error with its cause', async () => {
    expect(await run(kernel, WRONG)).toMatchObject({ exit: 2, stdout: report });
    expect((await run(kernel, { ...WRONG, CUGUARD_THREAD_ORDER: '3' })).stdout).toContain(`${headline} in kernel`);
  });

  test('has a twin that passes in every order', async () => {
    for (const order of ORDERS) expect(await run(kernel, { CUGUARD_THREAD_ORDER: order })).toMatchObject(HEALTHY);
  });

  test('draws no false alarm from AddressSanitizer', async () => {
    expect(await run(kernel, {}, sanitized)).toMatchObject(HEALTHY);
    if (place === NOWHERE) return;
    const { exit, stdout, output } = await run(kernel, WRONG, sanitized);
    expect({ exit, stdout }).toEqual({ exit: 2, stdout: report });
    expect(output).not.toContain('==');
  });
});

test('a divergent barrier has a kind and facts, and can be explained', async () => {
  const folder = scratch();
  const { stdout } = await run('early_return', { ...WRONG, CUGUARD_REPORT: folder });
  const { failures } = JSON.parse(readFileSync(path.join(folder, readdirSync(folder)[0]), 'utf8'));
  expect(failures[0]).toMatchObject({ kind: 'divergent_barrier', facts: { waiting: '16', threads: '64' } });
  expect(cuguard(['explain', stdout]).stdout).toMatch(/divergent barrier in kernel early_return.*Every thread/s);
});

test('a fault that nothing checks is reported at exit', async () => {
  expect(await run('never_checked', WRONG)).toMatchObject({
    exit: 1,
    output: expect.stringMatching(/divergent barrier.*\{unchecked\}.*noticed {3}at exit/s),
  });
  expect(await run('never_checked')).toMatchObject(HEALTHY);
});

test('after a fault, queued work is dropped, and from the next wait on every call fails', async () => {
  expect((await run('later_work', WRONG)).stdout).toContain(': 0 719 719 0 719\n');
  expect((await run('later_work')).stdout).toContain(': 1 0 0 0 0\n');
});

test.for(['marks', 'sync'])('CUGUARD_TRACE=%s works', async (CUGUARD_TRACE) => {
  expect((await run('early_return', { ...WRONG, CUGUARD_TRACE })).stdout).toMatch(/\(confirmed\)\n +launch number 1,/);
  expect(await run('early_return', { CUGUARD_TRACE })).toMatchObject(HEALTHY);
});

test('with no memory for a record, the cause and the line are still printed', async () => {
  expect((await run('without_record', WRONG)).output).toMatch(
    /^\{shared_index\}: .* thread: \[63,0,0\] Assertion `cuguard: out-of-bounds access: index 64, size 64`/m,
  );
  expect(await run('without_record')).toMatchObject(HEALTHY);
});

test('static shared memory has the limit that nvcc would enforce', async () => {
  expect((await run('too_much_static')).stdout).toContain(
    "static shared memory is 49156, and this device's limit is 49152",
  );
});

test('a kernel that is called like a function says so', async () => {
  const { exit, output } = await run('called_directly');
  expect([exit, output]).toEqual(['SIGABRT', expect.stringContaining('{early} was called by the host')]);
});

test("the host's threads can launch at once", async () => {
  for (const program of [plain, sanitized]) expect(await run('host_threads', {}, program)).toMatchObject(HEALTHY);
});

test("the host's signal handlers and assertions are left alone", async () => {
  expect((await run('host_failures')).exit).toBe(7);
  expect(await run('host_failures', WRONG)).toMatchObject({
    exit: 'SIGABRT',
    output: expect.stringContaining('{host_assert}'),
  });
});

describe('the order of threads', () => {
  const orderOf = async (CUGUARD_THREAD_ORDER) => (await run('order', { CUGUARD_THREAD_ORDER })).output;
  const numbersOf = async (order) => (await orderOf(order)).match(/\d+/g).slice(0, 12).map(Number);
  const FORWARD = [0, 1, 2, 10, 11, 12, 20, 21, 22, 30, 31, 32];

  test('is forward, reversed, or fixed by its seed', async () => {
    expect(await numbersOf('')).toEqual(FORWARD);
    expect(await numbersOf('reverse')).toEqual(FORWARD.toReversed());
    const seeded = await Promise.all(['0', '1', '2', '3', '99999999999999999999999', '0'].map(numbersOf));
    for (const each of seeded) expect(each.toSorted((a, b) => a - b)).toEqual(FORWARD);
    expect(seeded.at(-1)).toEqual(seeded[0]);
    expect(new Set(seeded.map(String)).size).toBe(5);
  });

  test('warns of any other value', async () => {
    expect(await orderOf('backward')).toContain('CUGUARD_THREAD_ORDER is "backward", which is not forward, reverse or');
  });

  test.for(['reads_left', 'reads_other_warp'])('exposes the missing barrier of %s', async (scenario) => {
    const isRight = async (order, env) =>
      (await run(scenario, { CUGUARD_THREAD_ORDER: order, ...env })).stdout.startsWith('128 of 128');
    const [forward, reverse, ...seeded] = await Promise.all(ORDERS.map((order) => isRight(order, WRONG)));
    expect([forward, reverse]).toEqual([true, false]);
    expect(seeded).toContain(false); // any one seed may happen on an order that hides it
    expect(await Promise.all(ORDERS.map((order) => isRight(order)))).toEqual([true, true, true, true]);
  });
});

test.for(['0', 'exact'])('fresh memory is poison, with CUGUARD_FENCE=%s', async (CUGUARD_FENCE) => {
  expect((await run('fresh', { CUGUARD_FENCE })).stdout).toMatch(/^(device: nan nan\n){2}.*:( -1){6}\nfinished/);
});

describe('a raw pointer', () => {
  test.for([
    ['buffer', 'heap'],
    ['dynamic', 'heap'],
    ['static', 'global'],
    ['local', 'stack'],
  ])('that overruns %s memory is caught by AddressSanitizer, at its line', async ([memory, kind]) => {
    const { output } = await runWith(WRONG, await sanitized(), `overruns_${memory}`);
    expect(withMarkers(/SUMMARY.*/.exec(output)[0])).toContain(`${kind}-buffer-overflow {${memory}}`);
    expect(await run(`overruns_${memory}`, {}, sanitized)).toMatchObject(HEALTHY);
  });

  test('that overruns a buffer is caught by the fence', async () => {
    const fenced = { CUGUARD_FENCE: 'exact' };
    expect((await run('overruns_buffer', { ...WRONG, ...fenced })).stdout).toMatch(
      /illegal address.*block \(1,0,0\), thread \(63,0,0\)/s,
    );
    expect(await run('overruns_buffer', fenced)).toMatchObject(HEALTHY);
  });
});
