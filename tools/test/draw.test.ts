import { expect, test } from 'vitest';
import { drawGuardCosts } from '../src/bench/draw.ts';

const OUTPUT = `Kernel templates on A & B, driver 1; registers are for off/stop/skip
  scan          780 µs unguarded  control 1.000x  guarded 1.000x (target 1.05 met)  skipping 2.000x  sanitizer 100x
  spmv          404 µs unguarded  control 1.000x  guarded 5.000x (target 1.05 MISSED)  skipping 10.000x  sanitizer not installed
Checked pointers on A & B
  unfold        126 µs unguarded  plain 1.000x  stop 1.036x  sanitizer 35x
`;

test('each figure is a dot at its tick', () => {
  const svg = drawGuardCosts(OUTPUT);
  const ticks = Object.fromEntries([...svg.matchAll(/x="([\d.]+)".*>(\d+)×/g)].map(([, x, tick]) => [x, Number(tick)]));
  expect([...svg.matchAll(/cx="(\d+\.\d)"/g)].map(([, x]) => ticks[x])).toEqual([100, 2, 1, 10, 5]);
  expect(svg).toContain('(A &#38; B)');
});

test('a run that had no GPU is refused', () => {
  expect(() => drawGuardCosts('Kernel templates: skipped, no usable GPU')).toThrow('on a GPU');
});
