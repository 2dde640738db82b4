// Times a program alone, under `cuguard run`, and under other ways to find a fault.
import { readFileSync } from 'node:fs';
import { findProgram } from '@cuguard/core';
import type { RunReport } from '@cuguard/postmortem';
import { outputOf } from './native.ts';
import { CUGUARD } from './run-measured.ts';
import { ratioTable, timeInTurn } from './statistics.ts';

export const RUN = [process.execPath, CUGUARD, 'run'];

/** From a file that `cuguard run --fence --json` has written. */
export const fenceTotalsIn = (file: string) =>
  (JSON.parse(readFileSync(file, 'utf8')) as RunReport).fence?.totals ?? {};

interface Workload {
  /** Prints the GPU's name, and then a line with each row's name and time. Its argument says how much to do. */
  command: string[];
  amount: number;
  rounds: number;
  /** compute-sanitizer is far slower, so it gets less to do, and one round. */
  sanitizedAmount: number;
  targetOf: (row: string) => number | undefined;
  isFenced?: boolean;
}

export function tablesOf({ command, amount, rounds, sanitizedAmount, targetOf, isFenced }: Workload): string {
  const usual = [...command, String(amount)];
  const watched = isFenced ? 'cuguard run --fence' : 'cuguard run';
  const ways = [
    { name: 'alone', words: usual },
    { name: 'alone again (control)', words: usual },
    { name: watched, words: [...RUN, ...(isFenced ? ['--fence'] : []), '--', ...usual] },
    !isFenced && { name: 'CUDA_LAUNCH_BLOCKING=1', words: ['env', 'CUDA_LAUNCH_BLOCKING=1', ...usual] },
    Boolean(findProgram('compute-sanitizer')) && {
      name: 'compute-sanitizer',
      words: [...RUN, '--sanitize', '--', ...command, String(sanitizedAmount)],
    },
  ].filter((way) => way !== false);
  const tasks = ways.map(({ name, words: [first = '', ...rest] }) => {
    const rows: string[][] = [];
    const run = () => {
      for (const row of outputOf(first, ...rest).slice(1)) rows.push(row.split('\t'));
    };
    return { name, rows, run };
  });
  timeInTurn(tasks.slice(0, 3), rounds);
  timeInTurn(tasks.slice(3), 1);
  return [...new Set(tasks[0]?.rows.map(([row = '']) => row))]
    .map((row) => {
      const series = tasks.map(({ rows, name }) => ({
        name,
        target: name === watched ? targetOf(row) : undefined,
        samples: rows.filter(([each]) => each === row).map(([, time]) => Number(time)),
      }));
      return `${row}\n${ratioTable(series, 'µs')}`;
    })
    .join('\n');
}
