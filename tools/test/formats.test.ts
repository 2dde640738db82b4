// What a release wrote still opens. The doctor's JSON is tested in its package, which has a stand-in machine.
// upgrade.test.ts opens the cuguard.json and the stamps of a whole project from 0.1.0.
import { existsSync, readFileSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { listFiles } from '@cuguard/core';
import { cudaInclude, cuguard, scratch, shapeOfSample, storedSample } from '@cuguard/tools/testing';
import { expect, test } from 'vitest';
import { parseRunReport } from '../../packages/postmortem/src/run/parse.ts';

const AUDITED = {
  'step.cu': 'void step(float* p) {\n  cudaFree(p);\n  advance<<<1, 32>>>(p);\n}\n',
  'open.cu': 'void f() { cudaFree(0);\n',
};

test('each key of a cuguard.json of version 1 takes effect', () => {
  const cwd = scratch({
    'cuguard.json': storedSample('config-v1.json'),
    'gpu/ops.cu': '#include <real.hpp>\n__global__ void scale(real* x) {}',
    'headers/real.hpp': '#pragma once\nusing real = float;',
    'ours/blur/NAME.cuh': 'void NAME();',
    'ours/blur/NAME_test.cu': '',
  });
  expect(cuguard(['generate'], { cwd }).stderr).toContain(`${cwd}/toolkit is not a CUDA toolkit`);
  symlinkSync(path.dirname(cudaInclude()), `${cwd}/toolkit`);
  expect(cuguard(['generate'], { cwd })).toMatchObject({ exit: 0, stderr: '' });
  const read = (file) => readFileSync(path.join(cwd, 'third party/acme', file), 'utf8');
  expect(listFiles(`${cwd}/third party/acme/api`)).toEqual(['runtime.h', 'runtime.hpp']);
  expect(read('detail/settings.h')).toContain('ACME_DETAIL_DEFAULT_POLICY abort');
  expect(read('node/index.ts')).toContain('scale(launch: Launch, x: Float32Array)');
  expect(cuguard(['add', 'blur', 'soften'], { cwd }).exit).toBe(0);
  expect(['gpu/soften.cuh', 'checks/soften_test.cu'].map((file) => existsSync(path.join(cwd, file)))).toEqual([
    true,
    true,
  ]);
});

test.for([1, 2])('a header with a stamp of version %i is still known as ours, unless it was edited', (version) => {
  const generateOver = (text) =>
    cuguard(['generate', '--libraries', 'runtime'], { cwd: scratch({ 'include/cuguard/check.hpp': text }) });
  expect(generateOver(storedSample(`stamp-v${version}.txt`))).toMatchObject({ exit: 0, stderr: '' });
  expect(generateOver(`${storedSample(`stamp-v${version}.txt`)}// mine\n`).stderr).toContain(
    'was edited after cuguard wrote it',
  );
});

test('a baseline of version 1 still accepts its findings, and no others', () => {
  const audit = (more) =>
    cuguard(['audit', '--baseline', 'old.json'], {
      cwd: scratch({ ...AUDITED, ...more, 'old.json': storedSample('baseline-v1.json') }),
    });
  expect(audit({}).exit).toBe(0);
  expect(audit({ 'new.cu': AUDITED['step.cu'] }).exit).toBe(1);
});

test("the audit's JSON has every key of version 1", () => {
  const { stdout } = cuguard(['audit', '--format', 'json'], { cwd: scratch(AUDITED) });
  expect(JSON.parse(stdout)).toMatchObject(shapeOfSample('audit-v1.json'));
});

test.for([
  ['report-v1.json', /rank 1.*cudaErrorMemoryAllocation.*src\/main\.cu:31, scale \(running\)/is],
  ['0.1.0/report.json', /rank 1 recorded 2 failures/i],
  ['0.1.0/run.json', /in kernel grid::calling.*faults\.cu:46.*:49.*:51.*:58.*rank 1/s],
  ['run-v1.json', /index 10, size 10.*illegal address in kernel raw_store/s],
])('%s is explained', ([name, words]) => {
  const result = cuguard(['explain', name], { cwd: scratch({ [name]: storedSample(name) }) });
  expect(result).toMatchObject({ exit: 0, stderr: '', stdout: expect.stringMatching(words) });
});

test.for(['report-v1.json', '0.1.0/report.json'])('the explanation of %s has every failure whole', (name) => {
  const { stdout } = cuguard(['explain', '-'], { input: storedSample(name) });
  const messages = JSON.parse(storedSample(name)).failures.map(({ message }) => message);
  expect(messages.map((message) => stdout.includes(message))).toEqual([true, true]);
});

test.for(['run-v1.json', '0.1.0/run.json'])('%s is read with every key and value', (name) => {
  expect(parseRunReport(name, storedSample(name))).toMatchObject(JSON.parse(storedSample(name)));
});
