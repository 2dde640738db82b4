// The benchmark of the kernel templates: its baseline, and the line that it prints.
import { readFileSync } from 'node:fs';
import { kernelTemplates, templatePath } from '@cuguard/core';
import { defaultName } from '@cuguard/scaffolder';
import { generated, scratch, succeed } from '@cuguard/tools/testing';
import { expect, test } from 'vitest';
import { SOURCES } from '../src/bench/native.ts';
import { describeWorkload, withRestrict } from '../src/bench/templates.ts';

test('with __restrict__, every template reads its inputs with read-only loads', () => {
  const headers = kernelTemplates().map((kernel) => {
    const header = readFileSync(templatePath('kernels', kernel, 'NAME.cuh'), 'utf8');
    return [`${defaultName(kernel)}.cuh`, withRestrict(header.replaceAll('NAME', defaultName(kernel)))];
  });
  const cwd = scratch(Object.fromEntries(headers));
  const flags = ['-std=c++17', '-DCUGUARD_COMPILED', '-DCUGUARD_GUARDS=off', '-DWORKLOADS=workloads_restrict', '-I.'];
  const include = generated('--libraries', 'runtime');
  succeed('nvcc', [...flags, '-arch=sm_90', '-I', include, '-ptx', `${SOURCES}/workloads.cu`], { cwd });

  const kernels = readFileSync(`${cwd}/workloads.ptx`, 'utf8').split('.entry _ZN10restricted').slice(1);
  const namesOf = (some) => [...new Set(some.map((code) => /^\d+(\w+?)_kernel/.exec(code)[1]))].sort();
  expect(namesOf(kernels)).toEqual(expect.arrayContaining(kernelTemplates().map(defaultName)));
  // These two write what they read.
  expect(namesOf(kernels.filter((code) => /\bld\.(?!global\.nc|shared|param)/.test(code)))).toEqual([
    'scan_carry',
    'sliced_job',
  ]);
});

const NAME = 'softmax/half/8x8';
const rows = (values) => new Map(Object.entries(values).map(([way, value]) => [`${NAME} ${way}`, [value]]));
const lineFor = (restrict, pytorch) =>
  describeWorkload(NAME, {
    times: rows({ off: 100_000, control: 101_000, restrict, stop: 104_000, skip: 200_000 }),
    registers: rows({ off: 1, restrict: 2, stop: 3, skip: 4 }),
    sanitized: undefined,
    pytorch: new Map(pytorch ? [[NAME, [pytorch]]] : []),
  }).replace(/ +/g, ' ');

test('guards are measured against the faster of the builds without them', () => {
  expect(lineFor(110_000)).toContain(
    '100 µs unguarded control 1.010x restrict 1.100x guarded 1.040x (target 1.05 met)',
  );
  expect(lineFor(80_000)).toContain(
    '80 µs unguarded control 1.010x restrict 0.800x guarded 1.300x (target 1.05 MISSED)',
  );
});

test("PyTorch's time is compared with the guarded build, if there is one", () => {
  expect(lineFor(100_000, 130_000)).toContain("PyTorch 130 µs 1.250 of PyTorch's speed (target 0.9 met)");
  expect(lineFor(100_000, 78_000)).toContain("PyTorch 78 µs 0.750 of PyTorch's speed (target 0.9 MISSED)");
  expect(lineFor(100_000)).toMatch(/registers 1\/2\/3\/4$/);
});
