// What `cuguard run --fence` costs a healthy program, in time and in the GPU's memory.
import { readFileSync } from 'node:fs';
import path from 'node:path';
import type { RunReport } from '@cuguard/postmortem';
import { compile, outputOf, skippedWithoutGpu } from './native.ts';
import { CUGUARD } from './run-measured.ts';
import { ratioTable } from './statistics.ts';
import { TRAINING, tablesOf, withPyTorch } from './workloads.ts';

const MEMORY_TARGET = 2.5;

function runFenced(work: string, ...command: string[]) {
  const file = path.join(work, 'fenced.json');
  const output = outputOf(process.execPath, CUGUARD, 'run', '--fence', '--json', file, '--', ...command);
  return { output, totals: (JSON.parse(readFileSync(file, 'utf8')) as RunReport).fence?.totals ?? {} };
}

function memoryOf(work: string, model: string): string {
  const { totals } = runFenced(work, ...TRAINING.command, '40', model);
  const [asked, held] = [totals.most_asked?.bytes ?? NaN, totals.most_held?.bytes ?? NaN];
  const [unmapped, poisoned] = [totals.unmapped?.count ?? 0, totals.poisoned?.count ?? 0];
  return (
    `  ${model}: ${(held / 2 ** 20).toFixed(0)} MiB for ${(asked / 2 ** 20).toFixed(0)} MiB, ${(held / asked).toFixed(2)}x  ` +
    `target ${MEMORY_TARGET}x ${held / asked <= MEMORY_TARGET ? 'met' : 'MISSED'}; ${unmapped} of ${unmapped + poisoned} frees unmapped`
  );
}

function manyBuffers(work: string, program: string): string {
  const { output, totals } = runFenced(work, program, 'many');
  const seriesOf = (name: string, [, row = '']: string[]) => ({
    name,
    samples: [Number(row.split('\t')[1]) / 1000],
    target: undefined,
  });
  const table = ratioTable(
    [seriesOf('alone', outputOf(program, 'many')), seriesOf('cuguard run --fence', output)],
    'ms',
  );
  const [fenced, left] = [totals.fenced?.count ?? 0, totals.capacity?.count ?? 0];
  return `100,000 live allocations of 16 bytes, of which ${((100 * fenced) / (fenced + left)).toFixed(1)}% were fenced\n${table}`;
}

export function fenceCost(work: string): string {
  const title = 'Kernels under the fence';
  const program = compile(work, 'run.cu', '-arch=all-major', '-lineinfo');
  const [gpu = ''] = outputOf(program);
  const targetOf = (row: string) => (row.includes('empty') ? undefined : 1.05);
  const kernels = { command: [program], amount: 200, rounds: 5, sanitizedAmount: 2, targetOf, isFenced: true };
  return [
    skippedWithoutGpu(title, gpu) ?? `${title} on ${gpu}\n\n${tablesOf(kernels)}\n\n${manyBuffers(work, program)}`,
    withPyTorch('Training steps under the fence', () =>
      [
        tablesOf({ ...TRAINING, targetOf: () => 1.5, isFenced: true }),
        '\nThe most memory that the fence held, against the most that was asked for',
        ...['transformer', 'ResNet-18'].map((model) => memoryOf(work, model)),
      ].join('\n'),
    ),
  ].join('\n\n');
}
