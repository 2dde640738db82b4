import { expect, test } from 'vitest';
import { median, pairedRatio, ratioTable } from '../src/bench/statistics.ts';

test('the median sorts by number, and averages an even middle', () => {
  expect(median([100, 9, 20])).toBe(20);
  expect(median([4, 1, 3, 2])).toBe(2.5);
});

test('a slow round and an outlier do not move the ratio', () => {
  expect(pairedRatio([2, 200, 999], [1, 100, 1])).toBe(2);
});

test('a missed target is called missed', () => {
  const series = [
    { name: 'base', samples: [100] },
    { name: 'fast', samples: [102], target: 1.02 },
    { name: 'slow', samples: [103], target: 1.02 },
  ];
  expect(ratioTable(series, 'ns')).toMatch(/1\.000x\n.*1\.020x.* met\n.*1\.030x.* MISSED$/);
});
