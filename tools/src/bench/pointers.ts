// Kernels that were written for plain pointers, with cuguard::restrict_ptr in their place.
import { findProgram } from '@cuguard/core';
import { type Rows, compile, outputOf, rowsOf, skippedWithoutGpu } from './native.ts';
import { median, pairedRatio } from './statistics.ts';

const MOST_ON_AVERAGE = 1.1;
const MOST_AT_WORST = 1.25;

function describeKernel(name: string, times: Rows, sanitized: Rows | undefined) {
  const of = (kind: string, rows = times) => rows.get(`${name} ${kind}`) ?? [];
  const baseline = of(pairedRatio(of('restrict'), of('plain')) < 1 ? 'restrict' : 'plain');
  const ratio = (kind: string) => pairedRatio(of(kind), baseline);
  const line = [
    `  ${name.padEnd(22)}${(median(baseline) / 1000).toFixed(0).padStart(5)} µs unguarded`,
    ...['plain', 'control', 'restrict', 'off', 'stop'].map((kind) => `${kind} ${ratio(kind).toFixed(3)}x`),
    `sanitizer ${sanitized ? `${(median(of('plain', sanitized)) / median(baseline)).toFixed(0)}x` : 'not installed'}`,
  ].join('  ');
  return { name, line, cost: ratio('stop') };
}

export function pointerCost(work: string): string {
  const program = compile(work, 'pointers.cu', '-arch=native');
  const [gpu = ''] = outputOf(program);
  const skipped = skippedWithoutGpu('Checked pointers', gpu);
  if (skipped) return skipped;
  const sanitizer = findProgram('compute-sanitizer');
  const sanitized = sanitizer ? rowsOf(outputOf(sanitizer, program, 'unguarded')) : undefined;
  const times = rowsOf(outputOf(program, 'all'));
  const names = [...times.keys()].flatMap((row) => /^(\S+) stop$/.exec(row)?.[1] ?? []);
  const kernels = names.map((name) => describeKernel(name, times, sanitized));
  // A kernel that checks its range once has been tuned, and so does not count.
  const costs = kernels.filter(({ name }) => !name.endsWith('/once')).map(({ cost }) => cost);
  const mean = costs.reduce((product, cost) => product * cost, 1) ** (1 / costs.length);
  const verdict = (cost: number, target: number) =>
    `${cost.toFixed(3)}x (target ${target} ${cost <= target ? 'met' : 'MISSED'})`;
  return [
    `Checked pointers on ${gpu}, against the faster of plain and __restrict__ pointers`,
    ...kernels.map(({ line }) => line),
    `Geometric mean ${verdict(mean, MOST_ON_AVERAGE)}, worst ${verdict(Math.max(...costs), MOST_AT_WORST)}`,
  ].join('\n');
}
