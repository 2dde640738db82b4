// What `cuguard run` costs a healthy program, beside compute-sanitizer, and what a large dump costs to explain.
import { spawnSync } from 'node:child_process';
import { readdirSync, statSync } from 'node:fs';
import path from 'node:path';
import { ToolError, findProgram } from '@cuguard/core';
import { compile, outputOf, skippedWithoutGpu } from './native.ts';
import { CUGUARD, runMeasured } from './run-measured.ts';
import { median, ratioTable, timeInTurn } from './statistics.ts';

const ROUNDS = 21;
const SANITIZER_ROUNDS = 3;
const RUN = [process.execPath, CUGUARD, 'run'];

function kernelTimes(program: string): string {
  const ways = [
    { name: 'alone', target: undefined, command: [program, '200'] },
    { name: 'alone again (control)', target: undefined, command: [program, '200'] },
    { name: 'cuguard run', target: 1.05, command: [...RUN, program, '200'] },
    { name: 'compute-sanitizer', target: undefined, command: [...RUN, '--sanitize', '--', program, '2'] },
  ].slice(0, findProgram('compute-sanitizer') ? 4 : 3);
  const tasks = ways.map(({ command: [first = '', ...rest], ...way }) => {
    const rows: string[][] = [];
    const run = () => {
      for (const row of outputOf(first, ...rest).slice(1)) rows.push(row.split('\t'));
    };
    return { ...way, rows, run };
  });
  timeInTurn(tasks.slice(0, 3), ROUNDS);
  timeInTurn(tasks.slice(3), SANITIZER_ROUNDS);
  return [...new Set(tasks[0]?.rows.map(([kernel]) => kernel))]
    .map((kernel) => {
      const series = tasks.map(({ rows, ...way }) => {
        return { ...way, samples: rows.filter(([name]) => name === kernel).map(([, time]) => Number(time)) };
      });
      return `${kernel}\n${ratioTable(series, 'µs')}`;
    })
    .join('\n');
}

function startTime(program: string): string {
  const tasks = [
    { name: 'alone', target: undefined, run: () => outputOf(program) },
    { name: 'cuguard run', target: undefined, run: () => outputOf(process.execPath, CUGUARD, 'run', program) },
  ];
  return `A program that only starts and ends\n${ratioTable(timeInTurn(tasks, 5), 'ms')}`;
}

function largeDump(work: string, program: string): string {
  const keep = path.join(work, 'dumps');
  const { stderr } = spawnSync(process.execPath, [CUGUARD, 'run', '--timeout', '3', '--keep', keep, program, 'busy']);
  if (!stderr.includes('kernel crowd')) throw new ToolError(`the kernel was not named:\n${stderr.toString()}`);
  const dump = path.join(keep, readdirSync(keep)[0] ?? '');
  const megabytes = statSync(dump).size / 1e6;
  let memory = 0;
  const [timed] = timeInTurn([{ run: () => (memory = Math.max(memory, runMeasured(work, ['explain', dump]))) }], 5);
  const seconds = median(timed?.samples ?? []) / 1000;
  const verdict = seconds <= 2 && memory <= 200 ? 'met' : 'MISSED';
  return (
    `A dump of ${megabytes.toFixed(0)} MB, with every thread of the GPU running\n` +
    `  explained in ${seconds.toFixed(2)} s and ${memory.toFixed(0)} MB  ` +
    (megabytes < 100 ? 'no target below 100 MB' : `target 2 s and 200 MB ${verdict}`)
  );
}

export function runCost(work: string): string {
  const title = 'Kernels under cuguard run';
  const program = compile(work, 'run.cu', '-arch=all-major', '-lineinfo');
  const [gpu = ''] = outputOf(program);
  return (
    skippedWithoutGpu(title, gpu) ??
    [`${title} on ${gpu}`, kernelTimes(program), startTime(program), largeDump(work, program)].join('\n\n')
  );
}
