import { spawn } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { stripVTControlCharacters } from 'node:util';
import { packageRoot } from '@cuguard/core';
import { scratch } from '@cuguard/tools/testing';
import { expect, test } from 'vitest';

const [DOWN, ENTER, CTRL_C, CTRL_U] = ['\x1b[B', '\r', '\x03', '\x15'];

/** Runs `cuguard new` on a terminal, and types each answer once its question is shown. */
function onTerminal(cwd, flags, answers) {
  const env = {
    ...process.env,
    CI: '',
    TERM: 'xterm',
    NODE: process.execPath,
    CUGUARD: `${packageRoot}/dist/cuguard.js`,
  };
  const command = `stty cols 120 rows 40; "$NODE" "$CUGUARD" new ${flags}`;
  const child = spawn('script', ['-qec', command, '/dev/null'], { cwd, env, timeout: 60_000 });
  const waiting = Object.entries(answers);
  let output = '';
  child.stdout.on('data', (data) => {
    output += data;
    if (waiting[0] && output.includes(waiting[0][0])) child.stdin.write(waiting.shift()[1]);
  });
  return new Promise((resolve) =>
    child.on('close', (exit) => resolve({ exit, output: stripVTControlCharacters(output), unasked: waiting })),
  );
}

test('with no flags it asks for everything, and again for a folder that it cannot use', async () => {
  const cwd = scratch({ 'full/file': '' });
  const result = await onTerminal(cwd, '', {
    'Folder of': `full${ENTER}`,
    'is not empty': `${CTRL_U}my lib${ENTER}`,
    'Kind of': DOWN + ENTER,
    'More kernels': `${DOWN} ${ENTER}`,
    'run it now': 'n',
  });
  expect(result).toMatchObject({ exit: 0, unasked: [], output: expect.stringContaining("cd 'my lib'") });
  expect(readdirSync(`${cwd}/my lib/src`)).toEqual(expect.arrayContaining(['gather.cuh', 'interface.cpp']));
});

test('it asks only for what the flags left open', async () => {
  const { exit, output } = await onTerminal(scratch(), 'app --kernel scan --dry-run', { 'Kind of': ENTER });
  expect({ exit, output }).toEqual({ exit: 0, output: expect.stringContaining('app/src/main.cu') });
  expect(output).not.toMatch(/Folder of|More kernels|run it now/);
});

test.for([
  ['app --yes', 0, 'Created app'],
  ['--yes', 2, 'folder is missing'],
  ['--template lib', 2, 'no template named "lib"'],
  ['--kernel scan app', 2, 'Put the folder first'],
])('%s asks nothing', async ([flags, exit, message]) => {
  const result = await onTerminal(scratch(), flags, {});
  expect(result).toMatchObject({ exit, output: expect.stringContaining(message) });
  expect(result.output).not.toMatch(/Folder of|Kind of/);
});

test('Ctrl-C writes nothing', async () => {
  const cwd = scratch();
  expect(await onTerminal(cwd, 'app', { 'Kind of': CTRL_C })).toMatchObject({ exit: 130 });
  expect(readdirSync(cwd)).toEqual([]);
});
