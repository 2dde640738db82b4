// What `cuguard run` costs a healthy program, beside other ways to find a launch, and what a large dump costs to explain.
import { spawnSync } from 'node:child_process';
import { readdirSync, statSync } from 'node:fs';
import path from 'node:path';
import { ToolError } from '@cuguard/core';
import { compile, outputOf, skippedWithoutGpu } from './native.ts';
import { CUGUARD, runMeasured } from './run-measured.ts';
import { median, ratioTable, timeInTurn } from './statistics.ts';
import { tablesOf } from './workloads.ts';

function kernelTimes(program: string): string {
  const targetOf = (row: string) => (row.startsWith('two empty') ? undefined : row.includes('empty') ? 1.15 : 1.05);
  return tablesOf({ command: [program], amount: 200, rounds: 11, sanitizedAmount: 2, targetOf });
}

function residentMemory(program: string): string {
  const rows = outputOf(process.execPath, CUGUARD, 'run', program, 'memory').slice(1);
  const lines = rows.map((row) => row.replace(/(\d+)\t(\d+)/, '  after $1 launches  $2 KiB'));
  return ['Resident memory under cuguard run, which must not grow', ...lines].join('\n');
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
    [
      `${title} on ${gpu}`,
      kernelTimes(program),
      residentMemory(program),
      startTime(program),
      largeDump(work, program),
    ].join('\n\n')
  );
}
