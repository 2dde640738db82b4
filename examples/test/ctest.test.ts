import { readdirSync } from 'node:fs';
import { succeed, whyNoGpu } from '@cuguard/tools/testing';
import { expect, test } from 'vitest';
import { build, casesOf, faults, whyNotBuilt } from './programs.ts';

test('plain CTest runs the same cases, and skips the same ones', { timeout: 900_000 }, () => {
  const cases = readdirSync(faults).flatMap((example) => casesOf(example).map((entry) => ({ example, ...entry })));
  const { stdout } = succeed('ctest', ['--test-dir', build, '--output-on-failure', '--parallel', '4']);
  const skipped = cases.filter(
    ({ example, run, gpu = true }) => (gpu && whyNoGpu()) || whyNotBuilt(example, run[0]),
  ).length;
  expect(stdout.match(/ Passed /g)).toHaveLength(cases.length - skipped);
  expect(stdout.match(/\*\*\*Skipped/g) ?? []).toHaveLength(skipped);
});
