// The kernel templates, with their guards in each mode, beside __restrict__, a copy, CUB, PyTorch and compute-sanitizer.
import { execFile } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { ToolError, applyPlan, findProgram, kernelTemplates } from '@cuguard/core';
import { defaultName, findProject, planKernel } from '@cuguard/scaffolder';
import { type Rows, SOURCES, outputOf, rowsOf, skippedWithoutGpu } from './native.ts';
import { median, pairedRatio } from './statistics.ts';

const BUILDS = ['off', 'restrict', 'stop', 'skip'];
const MOST_FOR_GUARDS = 1.05;
const PYTORCH = { has: /^(softmax|rmsnorm)\//, least: 0.9 };

/** The least share of its reference's speed that each must reach. */
const REFERENCES = new Map([
  ['elementwise', { name: 'a copy', least: 0.9 }],
  ['transpose', { name: 'a copy', least: 0.85 }],
  ['reduce', { name: 'CUB', least: 0.9 }],
]);

/** What follows the pointer in each view's constructor. nvcc forgets __restrict__ if a helper returns the new view. */
const SHAPES = new Map([
  ['span', 'VIEW.size()'],
  ['span2d', 'VIEW.rows(), VIEW.columns(), cuguard::pitch_bytes(VIEW.pitch_bytes())'],
  ['strided', '{VIEW.extent(0), VIEW.extent(1)}, {VIEW.stride(0), VIEW.stride(1)}'],
]);

interface Results {
  times: Rows;
  registers: Rows;
  sanitized: Rows | undefined;
  pytorch: Rows;
}

/**
 * A template's header in which each kernel first moves its views onto __restrict__ pointers. With guards off, its loads
 * and stores are then those of a kernel with such parameters. A namespace keeps its symbols apart from the original's.
 */
export function withRestrict(header: string): string {
  // load_now serves only the guards, and would keep the compiler from using read-only loads.
  const restricted = header.replaceAll('cuguard::load_now', '').replace(/^__global__[^{]*\{/gm, (start) => {
    const moves = [...start.matchAll(/cuguard::(?!compute_type)(\w+)<[^<>]*> (\w+)/g)].map(
      ([, kind = '', view = '']) => {
        const shape = SHAPES.get(kind)?.replaceAll('VIEW', view);
        if (!shape) throw new ToolError(`the benchmark cannot give __restrict__ to a cuguard::${kind}`);
        return `auto* __restrict__ ${view}_data = ${view}.data(); ${view} = {${view}_data, ${shape}};`;
      },
    );
    return [start, ...moves].join(' ');
  });
  return `${restricted.replace(/^[^]*\n#include .*\n/, '$&inline namespace restricted {')}}\n`;
}

async function buildTemplates(work: string, nvcc: string): Promise<string> {
  for (const name of kernelTemplates()) {
    applyPlan(await planKernel(findProject(work), name, defaultName(name)));
  }
  mkdirSync(path.join(work, 'restrict'));
  for (const name of kernelTemplates().map(defaultName)) {
    const header = readFileSync(path.join(work, `src/${name}.cuh`), 'utf8');
    writeFileSync(path.join(work, `restrict/${name}.cuh`), withRestrict(header));
  }
  const run = (...args: string[]) =>
    promisify(execFile)(nvcc, ['-std=c++17', '-O2', '-arch=native', '-I.', ...args], { cwd: work });
  const workloads = BUILDS.map((build) => {
    const [folder, mode] = build === 'restrict' ? [build, 'off'] : ['src', build];
    const switches = [`-I${folder}`, `-DCUGUARD_GUARDS=${mode}`, `-DWORKLOADS=workloads_${build}`];
    return run(...switches, '-c', path.join(SOURCES, 'workloads.cu'), '-o', `${build}.o`);
  });
  const compiled = await Promise.allSettled([...workloads, run('-c', path.join(SOURCES, 'templates.cu'))]);
  const failure = compiled.find((each) => each.status === 'rejected');
  if (failure) throw new ToolError(`${nvcc} could not build the templates:\n${String(failure.reason)}`);
  await run('templates.o', ...BUILDS.map((build) => `${build}.o`), '-o', 'templates');
  return path.join(work, 'templates');
}

/** A workload's line. Its baseline is the faster of the two builds without guards. */
export function describeWorkload(name: string, { times, registers, sanitized, pytorch }: Results): string {
  const of = (way: string, rows = times) => rows.get(`${name} ${way}`) ?? [];
  const restricted = pairedRatio(of('restrict'), of('off'));
  const baseline = of(restricted < 1 ? 'restrict' : 'off');
  const ratio = (way: string) => pairedRatio(of(way), baseline);
  const verdict = (target: number, isMet: boolean) => `(target ${target} ${isMet ? 'met' : 'MISSED'})`;
  const speed = (share: number, whose: string, least: number) =>
    `${share.toFixed(3)} of ${whose}'s speed ${verdict(least, share >= least)}`;
  const microseconds = (samples: number[]) => (median(samples) / 1000).toFixed(0);
  const [reference, theirs] = [REFERENCES.get(name), pytorch.get(name)];
  return [
    `  ${name.padEnd(24)}${microseconds(baseline).padStart(5)} µs unguarded`,
    `control ${pairedRatio(of('control'), of('off')).toFixed(3)}x`,
    `restrict ${restricted.toFixed(3)}x`,
    `guarded ${ratio('stop').toFixed(3)}x ${verdict(MOST_FOR_GUARDS, ratio('stop') <= MOST_FOR_GUARDS)}`,
    `skipping ${ratio('skip').toFixed(3)}x`,
    `sanitizer ${sanitized ? `${(median(of('off', sanitized)) / median(baseline)).toFixed(0)}x` : 'not installed'}`,
    `registers ${BUILDS.map((build) => of(build, registers)).join('/')}`,
    ...(reference ? [speed(pairedRatio(of('reference'), of('stop')), reference.name, reference.least)] : []),
    ...(theirs
      ? [`PyTorch ${microseconds(theirs)} µs`, speed(median(theirs) / median(of('stop')), 'PyTorch', PYTORCH.least)]
      : []),
  ].join('  ');
}

/** PyTorch's version or why it was skipped, and its times for those of the workloads that it has. */
function timePytorch(names: string[]): [string, Rows] {
  const [version = '', ...lines] = findProgram('python3')
    ? outputOf('python3', path.join(SOURCES, 'rows.py'), ...names.filter((name) => PYTORCH.has.test(name)))
    : ['skipped, python3 is not on PATH'];
  return [version, rowsOf(lines)];
}

export async function templateCost(work: string, nvcc: string): Promise<string> {
  const program = await buildTemplates(work, nvcc);
  const [gpu = ''] = outputOf(program);
  const skipped = skippedWithoutGpu('Kernel templates', gpu);
  if (skipped) return skipped;
  const sanitizer = findProgram('compute-sanitizer');
  const sanitized = sanitizer ? rowsOf(outputOf(sanitizer, program, 'unguarded')) : undefined;
  const [times, registers] = [rowsOf(outputOf(program, 'modes')), rowsOf(outputOf(program, 'registers'))];
  const names = [...times.keys()].flatMap((row) => /^(\S+) off$/.exec(row)?.[1] ?? []).sort();
  const [version, pytorch] = timePytorch(names);
  return [
    `Kernel templates on ${gpu}; registers are for ${BUILDS.join('/')}`,
    '"control" and "restrict" are against the off build, and the rest against the faster of off and restrict',
    ...names.map((name) => describeWorkload(name, { times, registers, sanitized, pytorch })),
    `PyTorch: ${version}`,
  ].join('\n');
}
