// The kernel templates, with their guards in each mode, beside a copy, CUB and compute-sanitizer.
import path from 'node:path';
import { applyPlan, captureOutput, findProgram, kernelTemplates } from '@cuguard/core';
import { defaultName, findProject, planKernel } from '@cuguard/scaffolder';
import { SOURCES, outputOf, skippedWithoutGpu } from './native.ts';
import { median, pairedRatio } from './statistics.ts';

const MODES = ['off', 'stop', 'skip'];
const MOST_FOR_GUARDS = 1.05;

/** The least share of its reference's speed that each must reach. */
const REFERENCES = new Map([
  ['elementwise', { name: 'a copy', least: 0.9 }],
  ['transpose', { name: 'a copy', least: 0.85 }],
  ['reduce', { name: 'CUB', least: 0.9 }],
]);

/** Rows of a name and its numbers. */
type Rows = Map<string, number[]>;

function rowsOf(program: string, ...args: string[]): Rows {
  const rows = outputOf(program, ...args).map((row) => row.split('\t'));
  return new Map(rows.map(([name = '', ...samples]) => [name, samples.map(Number)]));
}

async function build(work: string, nvcc: string): Promise<string> {
  for (const name of kernelTemplates()) {
    applyPlan(await planKernel(findProject(work), name, defaultName(name)));
  }
  const run = (...args: string[]) => {
    const flags = ['-std=c++17', '-O2', '-arch=native', '-I.', '-Isrc'];
    captureOutput({ program: nvcc, args: [...flags, ...args], cwd: work }, 'build the templates');
  };
  for (const mode of MODES) {
    const switches = [`-DCUGUARD_GUARDS=${mode}`, `-DWORKLOADS=workloads_${mode}`];
    run(...switches, '-c', path.join(SOURCES, 'workloads.cu'), '-o', `${mode}.o`);
  }
  run(path.join(SOURCES, 'templates.cu'), ...MODES.map((mode) => `${mode}.o`), '-o', 'templates');
  return path.join(work, 'templates');
}

function describe(name: string, times: Rows, registers: Rows, sanitized: Rows | undefined): string {
  const of = (way: string, rows = times) => rows.get(`${name} ${way}`) ?? [];
  const ratio = (way: string) => pairedRatio(of(way), of('off'));
  const verdict = (target: number, isMet: boolean) => `(target ${target} ${isMet ? 'met' : 'MISSED'})`;
  const reference = REFERENCES.get(name);
  const share = pairedRatio(of('reference'), of('stop'));
  return [
    `  ${name.padEnd(12)}${(median(of('off')) / 1000).toFixed(0).padStart(5)} µs unguarded`,
    `control ${ratio('control').toFixed(3)}x`,
    `guarded ${ratio('stop').toFixed(3)}x ${verdict(MOST_FOR_GUARDS, ratio('stop') <= MOST_FOR_GUARDS)}`,
    `skipping ${ratio('skip').toFixed(3)}x`,
    `sanitizer ${sanitized ? `${(median(of('off', sanitized)) / median(of('off'))).toFixed(0)}x` : 'not installed'}`,
    `registers ${MODES.map((mode) => of(mode, registers)).join('/')}`,
    ...(reference
      ? [`${share.toFixed(3)} of ${reference.name}'s speed ${verdict(reference.least, share >= reference.least)}`]
      : []),
  ].join('  ');
}

export async function templateCost(work: string, nvcc: string): Promise<string> {
  const program = await build(work, nvcc);
  const [gpu = ''] = outputOf(program);
  const skipped = skippedWithoutGpu('Kernel templates', gpu);
  if (skipped) return skipped;
  const sanitizer = findProgram('compute-sanitizer');
  const sanitized = sanitizer ? rowsOf(sanitizer, program, 'unguarded') : undefined;
  const [times, registers] = [rowsOf(program, 'modes'), rowsOf(program, 'registers')];
  const lines = kernelTemplates().map((name) => describe(name, times, registers, sanitized));
  return [`Kernel templates on ${gpu}; registers are for ${MODES.join('/')}`, ...lines].join('\n');
}
