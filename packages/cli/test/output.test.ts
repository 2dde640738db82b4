// What the command does when its standard output cannot be written.
import { CUGUARD, run, scratch } from '@cuguard/tools/testing';
import { describe, expect, test } from 'vitest';

// Descriptor 4 is a pipe whose only reader has gone before the command starts.
const CLOSED_PIPE = 'mkfifo pipe && exec 3<>pipe 4>pipe 3<&- && exec "$@" >&4';

function inShell(script, args) {
  const cwd = scratch({ 'bad.cu': 'void f(void** p) { cudaMalloc(p, 4); }\n' });
  return run('sh', ['-c', script, 'sh', process.execPath, CUGUARD, ...args], { cwd });
}

describe.for([
  { args: ['--help'], exit: 0 },
  { args: ['add', '--help'], exit: 0 },
  { args: ['run', '--help'], exit: 0 },
  { args: ['explain', '700'], exit: 0 },
  { args: ['audit', 'bad.cu'], exit: 1 },
])('$args', ({ args, exit }) => {
  test('says nothing and keeps its exit code when its reader has gone', () => {
    expect(inShell('exec "$@"', args)).toMatchObject({ exit, stdout: expect.stringMatching(/\w/) });
    expect(inShell(CLOSED_PIPE, args)).toMatchObject({ exit, stderr: '' });
  });

  test('fails with the cause when the disk is full', () => {
    expect(inShell('exec "$@" >/dev/full', args)).toMatchObject({
      exit: 2,
      stderr: expect.stringMatching(/^cuguard: cannot write to standard output: .*no space.*\n$/),
    });
  });
});
