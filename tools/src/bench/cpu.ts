// The CPU backend beside plain loops.
import path from 'node:path';
import { captureOutput } from '@cuguard/core';
import { SOURCES, outputOf, seriesOf } from './native.ts';
import { median, pairedRatio } from './statistics.ts';

const ELEMENTS = 2 ** 20;

/** The first row is the plain loop. `target` is the most that the others may take, in units of `nanoseconds`. */
function table(rows: string[], unit: string, nanoseconds: number, target: number): string {
  const all = seriesOf(rows, target);
  return all
    .map(({ name, samples }, index) => {
      const time = median(samples) / nanoseconds;
      const ratio = pairedRatio(samples, all[0]?.samples ?? []);
      const verdict = `  ${ratio.toFixed(1)}x  target ${target} ${unit} ${time <= target ? 'met' : 'MISSED'}`;
      return `  ${name.padEnd(28)}${time.toFixed(2).padStart(7)} ${unit}${index > 0 ? verdict : ''}`;
    })
    .join('\n');
}

export function cpuBackendCost(work: string): string {
  const [compiler, program] = [process.env.CXX ?? 'g++', path.join(work, 'cpu')];
  const args = ['-std=c++17', '-O2', '-DCUGUARD_CPU', '-I', work, '-x', 'c++', path.join(SOURCES, 'cpu.cu')];
  captureOutput({ program: compiler, args: [...args, '-pthread', '-o', program] }, 'compile cpu.cu');
  const memory = outputOf(program, 'memory').map((row) => row.split('\t'));
  return [
    `CPU backend, built with ${compiler}: each of ${ELEMENTS} threads of a guarded saxpy`,
    table(outputOf(program, 'threads'), 'ns', ELEMENTS, 10),
    `A sum of ${ELEMENTS} elements, with a thread for each`,
    table(outputOf(program, 'reductions'), 'ms', 1e6, 2000),
    'Peak memory after a grid with barriers',
    ...memory.map(([blocks = '', kibibytes]) => `  ${blocks.padStart(7)} blocks  ${kibibytes} KiB`),
  ].join('\n');
}
