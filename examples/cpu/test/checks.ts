// Builds the programs in examples/cpu/checks with `cuguard cc`, and runs their cases.
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { CUGUARD, runLater, scratch } from '@cuguard/tools/testing';
import { expect } from 'vitest';
import { SILENT, SOURCES, withMarkers } from './support.ts';

/** Each program of mistakes, with the check that finds them. */
export const PROGRAMS = [
  ['memory', 'memory'],
  ['races', 'races'],
  ['missing_waits', 'races'],
];

export async function buildChecked(name, ...flags) {
  const program = path.join(scratch(), name);
  const args = [CUGUARD, 'cc', ...flags, '-Xcompiler=-Wall,-Wextra,-Werror', `checks/${name}.cu`, '-o', program];
  expect(await runLater(process.execPath, args, { cwd: SOURCES })).toMatchObject(SILENT);
  return program;
}

export const casesOf = (name) =>
  Array.from(
    readFileSync(path.join(SOURCES, `checks/${name}.cu`), 'utf8').matchAll(/^ {4}\{"([\w-]+)",/gm),
    ([, each]) => each,
  );

/** The result has {name} for each marked line. It loses addresses, and the callers that have no marker. */
export function withoutNoise(output) {
  const text = withMarkers(output.replace('as at ', 'as at checks/')).replace(/, called from checks\/[\w.]+:\d+/g, '');
  return text.replace(/0x[0-9a-f]+/g, 'ADDRESS');
}

export async function runCase(program, name, twin, env = {}) {
  const { exit, output } = await runLater(program, [name, twin], { cwd: SOURCES, env: { ...process.env, ...env } });
  return { exit, output: withoutNoise(output) };
}

/** The report that checks/NAME.txt has for a case. */
export function expectedReport(name, wanted) {
  const text = readFileSync(path.join(SOURCES, `checks/${name}.txt`), 'utf8');
  const [, report] = text
    .split(/^== /m)
    .find((part) => part.startsWith(`${wanted}\n`))
    .split(/\n(.*)/s);
  return report;
}

/** The mistake fails the process with its report, and the twin is silent whichever thread runs first. */
export async function expectFinding(program, name, each) {
  expect(await runCase(program, each, 'wrong')).toEqual({ exit: 1, output: expectedReport(name, each) });
  for (const CUGUARD_THREAD_ORDER of ['forward', 'reverse', '7']) {
    expect(await runCase(program, each, 'right', { CUGUARD_THREAD_ORDER })).toEqual(SILENT);
  }
}
