// One program, on the CPU backend and on a GPU, against the same expected text.
import { readFileSync, readdirSync } from 'node:fs';
import path from 'node:path';
import { needGpu } from '@cuguard/tools/testing';
import { describe, expect, test } from 'vitest';
import {
  CLANG,
  SOURCES,
  TOLERANCE,
  buildForCpu,
  buildForGpu,
  differenceOf,
  needProgram,
  once,
  runWith,
  withMarkers,
} from './support.ts';

const EXPECTED = path.join(SOURCES, 'portable/expected');
const scenarios = readdirSync(EXPECTED).map((file) => path.parse(file).name);
const REAL = /-?\d\.\d+e[-+]\d+/g;

async function check(program, scenario, env = {}) {
  const { stdout, stderr } = await runWith(env, await program, scenario);
  // Only a GPU has a driver to quote, and each backend has an inline namespace of its own.
  const found = withMarkers(stdout + stderr).replace(/^ {2}driver .*\n|(?<=cuguard::)v\w+::/gm, '');
  const wanted = readFileSync(path.join(EXPECTED, `${scenario}.txt`), 'utf8');
  const reals = wanted.match(REAL) ?? [];
  let next = 0;
  const nearest = (real, other = reals[next++]) => (differenceOf(+other, +real) <= TOLERANCE ? other : real);
  expect(found.replace(REAL, (real) => nearest(real))).toBe(wanted);
}

describe('with g++', () => {
  const program = once(() => buildForCpu('g++', 'portable/main.cu', '-O1'));

  test.for(scenarios)('%s, in each order of threads', async (scenario) => {
    for (const order of ['', 'reverse', '1', '2']) await check(program(), scenario, { CUGUARD_THREAD_ORDER: order });
  });
});

describe('with clang++, and its sanitizers of addresses and undefined behaviour', () => {
  const program = once(() => buildForCpu(CLANG, 'portable/main.cu', '-fsanitize=address,undefined'));

  test.for(scenarios)('%s', async (scenario, context) => {
    needProgram(context, CLANG);
    await check(program(), scenario);
  });
});

describe('on a GPU', () => {
  const program = once(() => buildForGpu('portable/main.cu'));

  test.for(scenarios)('%s', async (scenario, context) => {
    needGpu(context);
    await check(program(), scenario);
  });
});
