import { readdirSync } from 'node:fs';
import { findProgram, templatePath } from '@cuguard/core';
import { expect, test } from 'vitest';
import { scratch, succeed } from '../../../tools/testing/index.ts';
import { HANGS, REAL_PATH, SLEEP, STRICT, examine, failsWith, nvcc, script } from './support.ts';

const within = { limitSeconds: 1 };

test('programs that hang are given up on side by side, and leave no files', async () => {
  const TMPDIR = scratch();
  const programs = { nvcc: nvcc('13.0', [90], `: > "$TMPDIR/litter"; ${SLEEP} 60`), cmake: HANGS, 'nvidia-smi': HANGS };
  const report = await examine({ within, init: 'hang', programs, env: { TMPDIR } });
  expect(report).toMatchObject({
    found: ['error driver-unresponsive', 'warning program-failed', 'warning program-failed'],
    driver: { cuda_version: '13.0', init_status: null },
    gpus: null,
  });
  for (const { message } of report.findings) expect(message).toContain('no answer in 1 s');
  expect(readdirSync(TMPDIR)).toEqual([]);
});

test('a program that leaves its output open has still answered', async () => {
  const report = await examine({ programs: { cmake: script(`echo cmake version 3.30.1; ${SLEEP} 2 &`) } });
  expect(report).toMatchObject({ found: [], cmake: { version: '3.30.1' } });
});

test.for([
  ['a broken compiler', { programs: { cc: failsWith('a.c:1: error: no stdio.h') } }, /cc could not build.*no stdio\.h/],
  ['a probe that cannot run', { programs: { cc: script('') } }, /did not run in.*cannot be started/],
  ['no temporary folder', { env: { TMPDIR: '/no/folder' } }, /no temporary folder/],
])('nvidia-smi stands in after %s', async ([, machine, words]) => {
  const report = await examine(machine);
  expect(report).toMatchObject({ found: ['warning driver-not-asked'], gpus_from: 'nvidia-smi' });
  expect(report.findings[0].message).toMatch(words);
});

test('a real C++ compiler builds the probe after a broken C compiler', async () => {
  const programs = { cc: failsWith('broken'), 'g++': script(`PATH='${REAL_PATH}' exec '${findProgram('g++')}' "$@"`) };
  expect(await examine({ programs })).toMatchObject({ found: [], gpus: [{ name: 'Stand-in 90' }] });
});

test("the probe calls only the driver's functions that need no context", () => {
  const { stdout } = succeed('gcc', [...STRICT, '-O2', '-S', '-o', '-', templatePath('doctor/probe.c')]);
  const names = stdout.match(/(?<=")cu[A-Z]\w+/g);
  expect(names.filter((name) => !name.startsWith('cuDevice'))).toEqual(['cuInit', 'cuDriverGetVersion']);
  expect(names.filter((name) => name.includes('Ctx'))).toEqual([]);
});

test("other programs' words cannot steer the terminal", async () => {
  const { text } = await examine({ programs: { cmake: failsWith('\x1b[2Jgone') } });
  expect(text).toContain(String.raw`\x1b[2Jgone`);
});
