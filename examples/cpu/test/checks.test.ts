// The memory and race checks, and what is reported even without one.
import { needGpu, skipWithoutGpu } from '@cuguard/tools/testing';
import { describe, expect, test } from 'vitest';
import { PROGRAMS, buildChecked, casesOf, expectFinding, expectedReport, runCase } from './checks.ts';
import { SILENT, buildForGpu, once, runWith } from './support.ts';

describe.for(PROGRAMS)('%s.cu under --check %s', ([name, check]) => {
  const program = once(() => buildChecked(name, '--check', check));
  test.for(casesOf(name))('%s', async (each) => expectFinding(await program(), name, each));
});

const RESULTS = [
  ['exited', 40 * 40],
  ['two-barriers', 32 * 2],
  ['in-step', 32 * 33],
  ['spin', 1],
  ['parameter', 8],
  ['vectors', 7 * 4],
];

test('a GPU gives the results that are expected of the CPU', async (context) => {
  skipWithoutGpu(context);
  const program = await buildForGpu('checks/differences.cu');
  needGpu(context);
  for (const [each, result] of RESULTS)
    expect(await runCase(program, each, 'right')).toEqual({ exit: 0, output: `${result}\n` });
});

describe('with no check', () => {
  const program = once(() => buildChecked('differences'));

  test.for(['conversion', 'shift', 'shared-bytes', 'barrier', 'other-block'])('%s is a fault', async (each) => {
    const wrong = await runCase(await program(), each, 'wrong');
    expect(wrong).toEqual({ exit: 2, output: expectedReport('differences', each) });
    expect(await runCase(await program(), each, 'right')).toEqual(SILENT);
  });

  test.for(RESULTS)("%s gives a GPU's result", async ([each, result]) => {
    for (const CUGUARD_THREAD_ORDER of ['forward', 'reverse']) {
      const found = await runCase(await program(), each, 'right', { CUGUARD_THREAD_ORDER });
      expect(found).toEqual({ exit: 0, output: `${result}\n` });
    }
  });
});

test('--check memory keeps lanes in step, and still finds overruns and crashes', async () => {
  const program = await buildChecked('differences', '--check', 'memory');
  expect(await runCase(program, 'in-step', 'right')).toEqual({ exit: 0, output: `${32 * 33}\n` });
  await expectFinding(program, 'differences', 'local');
  await expectFinding(program, 'differences', 'host-array');
  const overflow = expect.stringContaining('AddressSanitizer: heap-buffer-overflow');
  expect(await runWith({}, program, 'pinned', 'wrong')).toMatchObject({ exit: 1, stderr: overflow });
  expect(await runCase(program, 'pinned', 'right')).toEqual(SILENT);
  const crash = expect.stringMatching(
    /fault in kernel call_function\n.*launched +\{null_call\}.*AddressSanitizer: SEGV/s,
  );
  expect(await runCase(program, 'null-function', 'wrong')).toEqual({ exit: 1, output: crash });
  expect(await runCase(program, 'null-function', 'right')).toEqual(SILENT);
});

test('--check races reports lanes that count on being in step, and lets a thread spin', async () => {
  const program = await buildChecked('differences', '--check', 'races');
  expect(await runCase(program, 'in-step', 'wrong')).toEqual({
    exit: 1,
    output: expectedReport('differences', 'in-step'),
  });
  expect(await runCase(program, 'spin', 'right')).toEqual({ exit: 0, output: '1\n' });
});
