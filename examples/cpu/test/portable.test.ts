// One program, on the CPU backend and on a GPU, against the same expected text.
import { needGpu, skipWithoutGpu } from '@cuguard/tools/testing';
import { describe, test } from 'vitest';
import { check, scenarios } from './portable.ts';
import { buildForCpu, buildForGpu, once } from './support.ts';

describe('with g++', () => {
  const program = once(() => buildForCpu('g++', 'portable/main.cu', '-O1'));

  test.for(scenarios)('%s, in each order of threads', async (scenario) => {
    for (const order of ['', 'reverse', '1', '2']) await check(program(), scenario, { CUGUARD_THREAD_ORDER: order });
  });
});

describe('on a GPU', () => {
  const program = once(() => buildForGpu('portable/main.cu'));

  test.for(scenarios)('%s', async (scenario, context) => {
    skipWithoutGpu(context);
    const built = await program();
    needGpu(context);
    await check(built, scenario);
  });
});
