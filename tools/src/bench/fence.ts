// What `cuguard run --fence` costs plain kernels and allocations. training.ts has its cost in PyTorch.
import path from 'node:path';
import { compile, outputOf, skippedWithoutGpu } from './native.ts';
import { CUGUARD } from './run-measured.ts';
import { ratioTable } from './statistics.ts';
import { fenceTotalsIn, tablesOf } from './workloads.ts';

function manyBuffers(work: string, program: string): string {
  const file = path.join(work, 'fenced.json');
  const output = outputOf(process.execPath, CUGUARD, 'run', '--fence', '--json', file, '--', program, 'many');
  const totals = fenceTotalsIn(file);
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
  return skippedWithoutGpu(title, gpu) ?? `${title} on ${gpu}\n\n${tablesOf(kernels)}\n\n${manyBuffers(work, program)}`;
}
