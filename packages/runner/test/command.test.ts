// A command that does not use CUDA runs as it would alone.
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { CUGUARD, cuguard, onlyPrograms, run, runJson, scratch } from '@cuguard/tools/testing';
import { describe, expect, test } from 'vitest';

/** The command can signal cuguard as $RUN, and descriptor 7 is standard output. */
const inShell = (args, options) =>
  run('sh', ['-c', 'RUN=$$ exec "$@" 7>&1', 'sh', process.execPath, CUGUARD, 'run', ...args], options);
const AWAIT_SIGNAL = 'for i in $(seq 200); do sleep 0.1; done';

test('its streams, descriptors, words and exit code pass through', () => {
  const script = 'cat; printf "[%s]" "$@"; echo more >&7; echo said >&2; exit 42';
  const result = inShell(['sh', '-c', script, 'sh', '--json', '', '$HOME; *'], { input: 'given' });
  expect(result).toMatchObject({ exit: 42, stdout: 'given[--json][][$HOME; *]more\n', stderr: 'said\n' });
});

test.for(['TERM', 'INT', 'HUP', 'USR1'])('it gets SIG%s', (name) => {
  const script = `trap "exit 5" ${name}; kill -${name} $RUN; ${AWAIT_SIGNAL}`;
  expect(inShell(['sh', '-c', script], { detached: true })).toMatchObject({ exit: 5, output: '' });
});

describe('each signal arrives once', () => {
  const counting = (send) => `trap "echo got" TERM; ${send}; for i in 1 2 3 4 5 6 7 8; do sleep 0.1 & wait $!; done`;

  test.for([
    ['sent to cuguard', 'kill $RUN', 1],
    ['sent twice', 'kill $RUN; sleep 0.4; kill $RUN', 2],
    ['sent to the process group', 'kill -TERM -$RUN', 1],
    ['sent to the group, and later to cuguard', 'kill -TERM -$RUN; sleep 0.4; kill $RUN', 2],
    ['sent to each process in turn', 'kill $RUN $(cat /proc/$RUN/task/*/children)', 1],
    ['sent to each process, and to cuguard last', 'kill $(cat /proc/$RUN/task/*/children); sleep 0.2; kill $RUN', 1],
    [
      'sent to its children, and much later to cuguard',
      'kill $(cat /proc/$RUN/task/*/children); sleep 3; kill $RUN',
      2,
    ],
  ])('%s', ([, send, times]) => {
    const result = inShell(['sh', '-c', counting(send)], { detached: true });
    expect(result).toMatchObject({ exit: 0, stdout: 'got\n'.repeat(times) });
  });

  test('sent to the group as the command starts, on a busy machine', () => {
    const one = `setsid -w sh -c 'RUN=$$ exec "$@"' sh "$@"`;
    const command = [process.execPath, CUGUARD, 'run', 'sh', '-c', counting('kill -TERM -$RUN')];
    const { stdout } = run('sh', ['-c', `for i in $(seq 24); do ${one} & done; wait`, 'sh', ...command]);
    expect(stdout).toBe('got\n'.repeat(24));
  });

  test('sent to a process group that the command has left', () => {
    const result = inShell(['setsid', 'sh', '-c', counting('kill -TERM -$RUN')], { detached: true });
    expect(result).toMatchObject({ exit: 0, stdout: 'got\n' });
  });
});

describe('its environment', () => {
  const given = (start, options) => {
    const script = `exec env -i PATH="$PATH" XDG_CACHE_HOME="$XDG_CACHE_HOME" ${start} "$@"`;
    const command = [process.execPath, CUGUARD, 'run', '/bin/cat', '/proc/self/environ'];
    return run('/bin/sh', ['-c', script, 'sh', ...command], { encoding: 'latin1', ...options });
  };
  const OURS = /^(?:PATH|XDG_CACHE_HOME|CUGUARD_RUN_FOLDER|CUDA_\w*COREDUMP\w*|ASAN_OPTIONS|LD_PRELOAD)=|^$/;

  test.for([
    [`B=é 'f%%=() { :; }' A= NODE_UNIQUE_ID=a=b`, ['B=\xc3\xa9', 'f%%=() { :; }', 'A=', 'NODE_UNIQUE_ID=a=b']],
    [`"$(printf 'OLD=caf\\351')" "$(printf '\\377=1')" B=2 1=x`, ['OLD=caf\xe9', '\xff=1', 'B=2', '1=x']],
  ])('passes byte for byte: %s', ([start, entries]) => {
    expect(
      given(start)
        .stdout.split('\0')
        .filter((entry) => !OURS.test(entry)),
    ).toEqual(entries);
  });

  test('is refused if it is not UTF-8 and there is no compiler', () => {
    const result = given(`"$(printf 'OLD=\\351')"`, { env: onlyPrograms('env') });
    expect(result).toMatchObject({
      exit: 3,
      stdout: '',
      stderr: expect.stringMatching(/variable "OLD".*no C compiler/),
    });
  });

  test('asks old drivers and new ones for a light dump', () => {
    expect(given('CUDA_ENABLE_LIGHTWEIGHT_COREDUMP=0').stdout.split('\0')).toEqual(
      expect.arrayContaining([
        'CUDA_ENABLE_LIGHTWEIGHT_COREDUMP=1',
        expect.stringMatching(/FLAGS=.*skip_global_memory/),
      ]),
    );
  });
});

test('its death by a signal is passed on', () => {
  expect(cuguard(['run', 'sh', '-c', 'kill -TERM $$']).exit).toBe('SIGTERM');
  expect(runJson(['sh', '-c', 'kill -KILL $$'])).toMatchObject({ exit: 137, report: { signal: 'SIGKILL' } });
  expect(runJson(['sh', '-c', 'kill -35 $$'])).toMatchObject({
    exit: 163,
    report: { exit_code: null, signal: 'SIG35' },
  });
});

test.for([
  ['nohup "$@" & wait $!', 'on\n'],
  [`nohup sh -c '_= "$@"; :' sh "$@"`, 'on\n'],
  ['"$@" & wait $!', ''],
])('a hangup is ignored under nohup alone: %s', ([start, stdout]) => {
  const command = [process.execPath, CUGUARD, 'run', 'sh', '-c', 'kill -HUP $PPID $$; sleep 0.3; echo on'];
  expect(run('bash', ['-c', start, 'bash', ...command]).stdout).toBe(stdout);
});

test.for([
  ['nice nohup "$@"', 'on\n'],
  ['nice "$@" nohup', 'on\n'],
  ['nice "$@"', ''],
])('a hangup is ignored under nohup alone, when it is started from a terminal: %s', ([start, stdout]) => {
  const cwd = scratch();
  const inTerminal = 'import pty, subprocess, sys; subprocess.run(sys.argv[1:], stdin=pty.openpty()[1])';
  const script = `${start} sh -c 'kill -HUP $PPID $$; sleep 0.3; echo on'`;
  const command = ['sh', '-c', script, 'sh', process.execPath, CUGUARD, 'run', '--'];
  expect(run('python3', ['-c', inTerminal, ...command], { cwd }).stdout).toBe(stdout);
});

test('a word that would be altered is refused', () => {
  const result = run('sh', ['-c', `"$@" "$(printf '\\377')"`, 'sh', process.execPath, CUGUARD, 'run', 'echo']);
  expect(result).toMatchObject({ exit: 2, stdout: '', stderr: expect.stringContaining('not UTF-8') });
});

test('a report that cannot be written fails the run, and replaces nothing', () => {
  const cwd = scratch();
  const clash = cuguard(['run', '--json', 'out.json', 'sh', '-c', 'echo mine >out.json; exit 7'], { cwd });
  expect(clash).toMatchObject({ exit: 7, stderr: expect.stringContaining('will not replace it') });
  expect(readFileSync(path.join(cwd, 'out.json'), 'utf8')).toBe('mine\n');
  const full = run('sh', ['-c', '"$@" >/dev/full', 'sh', process.execPath, CUGUARD, 'run', '--json', '-', 'true']);
  expect(full).toMatchObject({ exit: 2, stderr: expect.stringMatching(/^cuguard: cannot write.*no space.*\n$/) });
});

test("the user's own preloaded libraries stay, and their settings for dumps do not", () => {
  const env = { LD_PRELOAD: 'libm.so.6', CUDA_COREDUMP_GENERATION_FLAGS: 'skip_abort' };
  const { stdout } = cuguard(['run', 'env'], { env });
  expect(stdout).toMatch(/^LD_PRELOAD=libm.so.6:.+$/m);
  expect(stdout).not.toContain('skip_abort');
});

test('--timeout ends its orphans too, and leaves a quick one alone', () => {
  const { exit, stderr } = cuguard(['run', '--timeout', '0.5', 'sh', '-c', '(sleep 600 &); sleep 600'], {
    timeout: 60_000,
  });
  expect(exit).toBe(124);
  expect(stderr).toContain('None of its processes gave a GPU dump');
  expect(cuguard(['run', '--timeout', '600', 'true'])).toMatchObject({ exit: 0, output: '' });
});

test('--json writes to standard output, or over an earlier report', () => {
  expect(JSON.parse(cuguard(['run', '--json', '-', 'false']).stdout)).toMatchObject({
    command: ['false'],
    exit_code: 1,
  });
  const { file } = runJson(['false']);
  expect(cuguard(['run', '--json', file, 'true']).exit).toBe(0);
  expect(JSON.parse(readFileSync(file, 'utf8'))).toMatchObject({ format: 'cuguard-run', version: 1, exit_code: 0 });
});

test.for([
  [['absent-program'], /not on PATH/],
  [['my-job'], /write \.\/my-job/],
  [['./notes.txt'], /not executable/],
  [['./crlf'], /CRLF/],
  [['--timeout', 'soon', './my-job'], /--timeout takes seconds/],
  [['--json', 'notes.txt', './my-job'], /will not replace it/],
  [['--json', 'no/such.json', './my-job'], /folder is missing/],
  [['--keep', 'notes.txt', './my-job'], /notes\.txt: it is not a folder/],
  [['--keep', '/proc/none/dumps', './my-job'], /\/proc\/none.*no such file/],
  [['--keep', '--', './my-job'], /--keep needs a path/],
  [['--json', '--', './my-job'], /--json needs a path/],
  [['--json', '.', './my-job'], /takes a regular file/],
  [['--tolerate', '--', './my-job'], /--tolerate needs the name/],
  [['--sanitize', './my-job'], /memcheck/],
  [['--fence', './my-job'], /exact, start.*put -- before/],
  [['--fence', '--sanitize', '--', 'true'], /cannot be used with/],
])('%j is refused before anything runs', ([args, cause]) => {
  const cwd = scratch({ 'my-job': '#!/bin/sh\necho ran\n', crlf: '#!/bin/sh\r\n', 'notes.txt': 'mine' });
  const { exit, stdout, stderr } = cuguard(['run', ...args], { cwd });
  expect({ exit, stdout }).toEqual({ exit: 2, stdout: '' });
  expect(stderr).toMatch(cause);
  expect(stderr).not.toMatch(/^\s+at /m);
  expect(readFileSync(path.join(cwd, 'notes.txt'), 'utf8')).toBe('mine');
});

describe('--sanitize, with a stand-in that exits 0 whatever happens', () => {
  function sanitizer(steps) {
    const script = `#!/bin/sh\nwhile [ "$1" != --log-file ]; do shift; done; log="\${2%??}$$"; shift 2\n${steps}\nexit 0\n`;
    return { env: { PATH: `${scratch({ 'compute-sanitizer': script })}:${onlyPrograms('sh', 'seq', 'sleep').PATH}` } };
  }
  const summarises = (summary) => sanitizer(`"$@"; echo "========= ${summary}" >"$log"`);
  const shell = (script) => ['--sanitize', '--', 'sh', '-c', script];

  test.for([
    ['ERROR SUMMARY: 0 errors', 0, 0],
    ['ERROR SUMMARY: 0 errors', 7, 7],
    ['ERROR SUMMARY: 1 error', 0, 1],
    ['RACECHECK SUMMARY: 3 hazards displayed (2 errors, 1 warning)', 0, 1],
  ])('after "%s" and exit code %i, gives %i', ([summary, own, exit]) => {
    const result = cuguard(['run', ...shell(`exit ${own}`)], summarises(summary));
    expect(result).toMatchObject({ exit, stdout: '', stderr: expect.stringContaining(summary) });
  });

  test('fails if the command was never started', () => {
    const result = cuguard(['run', ...shell('true')], sanitizer(''));
    expect(result).toMatchObject({ exit: 3, stderr: expect.stringContaining('did not run the command') });
  });

  test('gives a signal to the command', () => {
    expect(inShell(shell(`trap "exit 5" TERM; kill $RUN; ${AWAIT_SIGNAL}`), sanitizer('"$@"')).exit).toBe(5);
  });
});
