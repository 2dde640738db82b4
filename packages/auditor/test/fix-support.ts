import { expect } from 'vitest';
import { expectFixed } from './support.ts';

export const ours = (header) => `⟦#include <cuguard/${header}>\n⟧`;
export const checked = (call) => `⟦CUGUARD_CHECK(⟧${call}⟦)⟧;`;
export const MUST = '#define MUST(x) { cudaError_t e = (x); if (e) abort(); }\n';
export const FREE = checked('cudaFree(p)');
export const LAUNCH = '⟦CUGUARD_CHECK_LAUNCH(⟧k<<<1, 1>>>(p)⟦)⟧;';

/** Asserts that each finding that is not fixed is declined for this reason, and gives their number. */
export function declinedFor(reason, fixture, options) {
  const left = expectFixed(fixture, options).findings.filter(({ isFixed }) => !isFixed);
  for (const { declined } of left) expect(declined).toMatch(reason);
  return left.length;
}

/** Asserts that every finding in the text of a .cu file is fixed as it marks. */
export function expectAllFixed(text) {
  const { findings } = expectFixed(ours(text.includes('_LAUNCH') ? 'cuguard.cuh' : 'check.hpp') + text);
  expect(findings.flatMap(({ declined }) => declined ?? [])).toEqual([]);
}
