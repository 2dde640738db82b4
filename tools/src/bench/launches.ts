// The cost of launching, with and without tracing.
import path from 'node:path';
import { COMPILED, compile, outputOf, skippedWithoutGpu, tableOf } from './native.ts';

const TABLES: [title: string, table: string, trace: string, target: number | undefined][] = [
  ['An empty kernel', 'empty', 'off', 1.02],
  ['An empty kernel from eight threads', 'eight', 'off', 1.05],
  ['Each form of launch, with arguments', 'forms', 'off', 1.02],
  ['Looking up the bounds of a bare pointer', 'lookup', 'off', undefined],
  ['An empty kernel, with marks', 'empty', 'marks', 1.6],
  ['A kernel of 100 µs, with marks', 'long', 'marks', 1.03],
  ['An empty kernel, with sync', 'empty', 'sync', undefined],
  ['What exact blame would cost at the least', 'blame', 'off', undefined],
];

/** Gives `describe` a way to run each table, unless there is no GPU. */
function onGpu(work: string, title: string, describe: (rowsOf: (table: string, trace: string) => string[]) => string) {
  const cccl = process.env.CUGUARD_BENCH_CCCL;
  const runtime = [COMPILED, path.join(work, 'cuguard/cuguard.cpp')];
  const program = compile(work, 'launch.cu', '-arch=all-major', ...runtime, ...(cccl ? ['-I', cccl] : []));
  const [gpu = ''] = outputOf(program);
  const rowsOf = (table: string, trace: string) => outputOf('env', `CUGUARD_TRACE=${trace}`, program, table).slice(1);
  return skippedWithoutGpu(title, gpu) ?? `${title} on ${gpu}\n\n${describe(rowsOf)}`;
}

export function launchCost(work: string): string {
  return onGpu(work, 'Launch cost', (rowsOf) =>
    TABLES.map(([title, table, trace, target]) => `${title}\n${tableOf(rowsOf(table, trace), target)}`).join('\n\n'),
  );
}

export function launchMemory(work: string): string {
  return onGpu(work, 'Resident memory', (rowsOf) =>
    rowsOf('memory', 'off')
      .map((row) => row.replace(/^(\d+)\t(\d+)$/, '  after $1 launches: $2 KiB'))
      .join('\n'),
  );
}
