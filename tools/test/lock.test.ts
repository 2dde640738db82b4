import path from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { run, runLater, scratch } from '@cuguard/tools/testing';
import { expect, test } from 'vitest';
import { lockOn } from '../testing/lock.ts';

const file = path.join(scratch(), 'a lock');
const lock = lockOn(file);
const freeModes = () =>
  ['shared', 'exclusive'].filter((mode) => run('flock', ['--nonblock', `--${mode}`, file, 'true']).exit === 0);

test.for([
  ['exclusive', []],
  ['shared', ['shared']],
])('a test that holds the lock as %s leaves others %j, until it ends', ([mode, left], context) => {
  // These hooks run last to first.
  context.onTestFinished(() => expect(freeModes()).toEqual(['shared', 'exclusive']));
  lock.hold(context, mode);
  expect(freeModes()).toEqual(left);
});

test('a test that asks again does not wait for itself', (context) => {
  lock.hold(context, 'shared');
  lock.hold(context, 'exclusive');
  expect(freeModes()).toEqual([]);
});

test('a command waits for the lock, then gives its own output and exit code', async (context) => {
  lock.hold(context, 'exclusive');
  const result = runLater(...lock.around('shared', ['sh', '-c', 'echo "$0"; exit 3', '--two words']));
  expect(await Promise.race([result, setTimeout(200, 'waiting')])).toBe('waiting');
  lock.hold(context, 'shared');
  expect(await result).toMatchObject({ exit: 3, output: '--two words\n' });
});

test('a concurrent test is refused', { concurrent: true }, (context) => {
  expect(() => lock.hold(context, 'shared')).toThrow('A concurrent test cannot hold the lock');
});
