// The cost of the generated C++, to run and to compile. `work` holds the headers.
import path from 'node:path';
import { findToolkit } from '@cuguard/catalog';
import { ToolError, captureOutput, packageRoot } from '@cuguard/core';
import { type Series, median, ratioTable, timeInTurn } from './statistics.ts';

export const SOURCES = path.join(packageRoot, 'tools/bench');
const COMPILE_ROUNDS = 11;
const CHECK_BUDGET_NS = 1;
const MOST_CODE_KB = 40;

export const COMPILED = '-DCUGUARD_COMPILED';

/** nvcc hands a .cpp file straight to the host compiler. */
export function compile(work: string, source: string, ...flags: string[]): string {
  const output = path.join(work, 'output');
  const args = ['-std=c++17', '-O2', '-I', work, ...flags, path.resolve(SOURCES, source), '-o', output];
  captureOutput({ program: findToolkit().nvcc, args }, `compile ${source}`);
  return output;
}

export function outputOf(program: string, ...args: string[]): string[] {
  return captureOutput({ program, args }, 'time its rounds').trim().split('\n');
}

/** Rows of a name and its numbers. */
export type Rows = Map<string, number[]>;

export function rowsOf(lines: string[]): Rows {
  const rows = lines.map((row) => row.split('\t'));
  return new Map(rows.map(([name = '', ...samples]) => [name, samples.map(Number)]));
}

/** What to print in place of a benchmark's results, if its program's first line says that there is no GPU. */
export function skippedWithoutGpu(title: string, gpu: string): string | undefined {
  if (!gpu.startsWith('no usable GPU')) return undefined;
  if (process.env.CUGUARD_REQUIRE_GPU === '1') throw new ToolError(`CUGUARD_REQUIRE_GPU=1, but there is ${gpu}`);
  return `${title}: skipped, ${gpu}`;
}

export function seriesOf(rows: string[], target: number | undefined): Series[] {
  return rows.map((row) => {
    const [name = '', ...samples] = row.split('\t');
    return { name, samples: samples.map(Number), target: /^(raw|hand|CCCL)/.test(name) ? undefined : target };
  });
}

export function tableOf(rows: string[], target: number | undefined): string {
  return ratioTable(seriesOf(rows, target), 'ns');
}

export function checkCost(work: string): string {
  // At two nanoseconds a turn, where a loop happens to start matters more than what is in it.
  // Identical-code folding would merge the copies of each loop.
  const program = compile(work, 'check.cpp', '-Xcompiler=-falign-loops=64,-falign-functions=64,-fno-ipa-icf');
  const rows = outputOf(program);
  const byHand = median(seriesOf(rows, undefined)[0]?.samples ?? []);
  const target = Number((1 + CHECK_BUDGET_NS / byHand).toFixed(2));
  return `A passing check of an empty call, which may add ${CHECK_BUDGET_NS} ns\n${tableOf(rows, target)}`;
}

function compileTable(
  work: string,
  title: string,
  units: [name: string, target: number | undefined, source: string, ...flags: string[]][],
): string {
  const tasks = units.map(([name, target, source, ...flags]) => ({
    name,
    target,
    run: () => compile(work, source, '-c', ...flags),
  }));
  return `Compile time of ${title}\n${ratioTable(timeInTurn(tasks, COMPILE_ROUNDS), 'ms')}`;
}

/** The code and constants of an object, for the host and the device, in KB. */
function codeSize(object: string): number {
  return parseInt(captureOutput({ program: 'size', args: [object] }, 'measure an object').split('\n')[1] ?? '') / 1000;
}

export function compileTime(work: string): string {
  const check = ['check_unit.cpp', '-DUSE_CUGUARD'] as const;
  const checks = compileTable(work, 'a .cpp file with checks', [
    ['checked by hand', undefined, 'check_unit.cpp'],
    ['the same again (control)', undefined, 'check_unit.cpp'],
    ['check.hpp, compiled once', 1.25, ...check, COMPILED],
    ['check.hpp, header-only', undefined, ...check],
  ]);
  const kernels = compileTable(work, 'a file of kernels alone', [
    ['a raw pointer', undefined, 'kernels_unit.cu'],
    ['the same again (control)', undefined, 'kernels_unit.cu'],
    ['device.cuh', 1.25, 'kernels_unit.cu', '-DUSE_CUGUARD'],
  ]);
  const program = compileTable(work, 'a .cu file that launches its kernel', [
    ['cuda_runtime.h', undefined, 'plain_unit.cu'],
    ['the same again (control)', undefined, 'plain_unit.cu'],
    ['cuguard.cuh, compiled once', 2.1, 'guarded_unit.cu', COMPILED],
    ['cuguard.cuh, header-only', undefined, 'guarded_unit.cu'],
    ['cuguard.cpp itself', undefined, path.join(work, 'cuguard/cuguard.cpp'), COMPILED],
  ]);
  const sizeOf = (source: string, ...flags: string[]) => codeSize(compile(work, source, '-c', ...flags));
  const compiled = sizeOf('guarded_unit.cu', COMPILED);
  const sizes = [
    'Code of that file',
    `  cuda_runtime.h: ${sizeOf('plain_unit.cu').toFixed(0)} KB`,
    `  compiled once: ${compiled.toFixed(0)} KB  target ${MOST_CODE_KB} KB ${compiled <= MOST_CODE_KB ? 'met' : 'MISSED'}`,
    `  header-only: ${sizeOf('guarded_unit.cu').toFixed(0)} KB`,
  ];
  return [checks, kernels, program, sizes.join('\n')].join('\n\n');
}
