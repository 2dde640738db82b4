// What the host and the device share on the CPU, and would not on a GPU: variables, functions and the thread that runs
// their work.
import { spawn } from 'node:child_process';
import { once as onceEmitted } from 'node:events';
import { needGpu, runLater, skipWithoutGpu } from '@cuguard/tools/testing';
import { describe, expect, test } from 'vitest';
import { buildChecked, casesOf, expectFinding, expectedReport, runCase, withoutNoise } from './checks.ts';
import { SILENT, SOURCES, buildForGpu, once } from './support.ts';

describe('--check memory', () => {
  const program = once(() => buildChecked('two_sides', '--check', 'memory'));
  test.for(casesOf('two_sides'))('%s', async (each) => expectFinding(await program(), 'two_sides', each));
});

const STATUSES = {
  exit: 0,
  output:
    'type 0, cudaErrorInvalidValue, cudaErrorInvalidValue\ntype 3, cudaSuccess, cudaSuccess\ncudaErrorInvalidSymbol\n',
};

test("with no check, calls refuse the host's address of a variable unless it is managed", async () => {
  expect(await runLater(await buildChecked('two_sides'), [])).toMatchObject(STATUSES);
});

describe('work that waits for the host', { concurrent: true }, () => {
  const program = once(() => buildChecked('waits'));

  /** Runs a case until it has warned. Ending its input then lets it go on, unless it is deadlocked. */
  async function runUntilWarned(each, { onTestFinished }) {
    const child = spawn(await program(), [each, 'wrong'], { cwd: SOURCES });
    onTestFinished(() => void child.kill());
    const [warning] = await onceEmitted(child.stderr.setEncoding('utf8'), 'data');
    expect(withoutNoise(warning)).toBe(expectedReport('waits', each));
    return child;
  }

  test('a deadlock is explained', async (context) => {
    await runUntilWarned('mutex', context);
  });

  test.for(['slow', 'flag'])('%s is not ended by the warning', async (each, context) => {
    const child = await runUntilWarned(each, context);
    child.stdin.end();
    expect(await onceEmitted(child, 'exit')).toEqual([0, null]);
  });

  test('a child that is forked before the first call can use the device', async () => {
    expect((await runCase(await program(), 'fork', 'right')).output).toBe('cudaSuccess\n');
    expect((await runCase(await program(), 'fork', 'wrong')).output).toBe('cudaErrorInitializationError\n');
  });

  test.for(['mutex', 'flag'])('%s is silent if it need not wait', async (each) => {
    expect(await runCase(await program(), each, 'right')).toEqual(SILENT);
  });
});

test('a GPU runs the mended twins, and a reset restores its variables', async (context) => {
  skipWithoutGpu(context);
  // nvcc warns of the host's uses of device variables.
  const program = await buildForGpu('checks/two_sides.cu', '-w');
  needGpu(context);
  for (const each of [
    'write-variable',
    'read-variable',
    'read-template',
    'pass-variable',
    'clear-variable',
    'copy-from-variable',
    'given-addresses',
    'allocate-for-variable',
    'store-function',
    'copied-object',
    'returned-object',
  ])
    expect(await runCase(program, each, 'right'), each).toEqual(SILENT);
  expect(await runLater(program, [])).toMatchObject(STATUSES);
});
