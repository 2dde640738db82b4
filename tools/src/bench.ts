// Measures cuguard beside plain CUDA. Every figure is a ratio between things timed in turn within this one run.
import { mkdtempSync, rmSync } from 'node:fs';
import { cpus, tmpdir } from 'node:os';
import path from 'node:path';
import { findToolkit, readCatalog } from '@cuguard/catalog';
import { ToolError, applyPlan, captureOutput, packageRoot } from '@cuguard/core';
import { planHeaders, renderHeaders } from '@cuguard/generator';
import { runTool } from './run-tool.ts';
import { type Series, ratioTable } from './statistics.ts';

const COMPILE_ROUNDS = 11;

function compile(work: string, source: string, ...flags: string[]): string {
  const output = path.join(work, 'output');
  const args = ['-std=c++17', '-O2', '-I', work, ...flags, path.join(packageRoot, 'tools/bench', source), '-o', output];
  captureOutput({ program: findToolkit().nvcc, args }, `compile ${source}`);
  return output;
}

function launchCost(work: string): string {
  const program = compile(work, 'launch.cu', '-arch=all-major');
  const [gpu, ...rows] = captureOutput({ program, args: [] }, 'time launches').trim().split('\n');
  if (rows.length === 0) {
    if (process.env.CUGUARD_REQUIRE_GPU === '1') throw new ToolError(`CUGUARD_REQUIRE_GPU=1, but there is ${gpu}`);
    return `Launch cost: skipped, ${gpu}`;
  }
  const series = rows.map((row): Series => {
    const [name = '', ...samples] = row.split('\t');
    return { name, samples: samples.map(Number), target: name.startsWith('raw') ? undefined : 1.02 };
  });
  return `Launch cost on ${gpu}\n${ratioTable(series, 'ns')}`;
}

function compileTime(work: string): string {
  const unit = (name: string, target: number | undefined, source: string, ...flags: string[]) => ({
    name,
    target,
    samples: [] as number[],
    compile: () => compile(work, source, '-c', ...flags),
  });
  const units = [
    unit('cuda_runtime.h', undefined, 'plain_unit.cu'),
    unit('cuda_runtime.h again (control)', undefined, 'plain_unit.cu'),
    unit('cuguard.cuh, included', 2, 'plain_unit.cu', '-DINCLUDE_CUGUARD'),
    unit('cuguard.cuh, used throughout', 2, 'guarded_unit.cu'),
  ];
  for (let round = 0; round < COMPILE_ROUNDS; round++) {
    const first = round % units.length;
    for (const each of [...units.slice(first), ...units.slice(0, first)]) {
      const start = performance.now();
      each.compile();
      each.samples.push(performance.now() - start);
    }
  }
  return `Compile time of one unit\n${ratioTable(units, 'ms')}`;
}

await runTool(async () => {
  const work = mkdtempSync(path.join(tmpdir(), 'cuguard-bench-'));
  try {
    const catalog = await readCatalog(findToolkit());
    applyPlan(planHeaders(work, renderHeaders(catalog)));
    console.log(`CUDA ${catalog.toolkitVersion}, ${cpus()[0]?.model}\n`);
    console.log(`${launchCost(work)}\n`);
    console.log(compileTime(work));
  } finally {
    rmSync(work, { recursive: true });
  }
});
