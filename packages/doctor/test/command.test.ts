import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync, readdirSync } from 'node:fs';
import path from 'node:path';
import { packageRoot } from '@cuguard/core';
import { expect, test, vi } from 'vitest';
import {
  CUGUARD,
  cuguard,
  needGpu,
  onlyPrograms,
  scratch,
  shapeOfSample,
  succeed,
} from '../../../tools/testing/index.ts';
import { diagnose, formatJson, gatherFacts } from '../src/index.ts';
import { FINDING_IDS } from '../src/wording/findings.ts';
import { SLEEP, environmentWith, script } from './support.ts';

const doctor = (args, machine) => cuguard(['doctor', ...args], { cwd: scratch(), env: environmentWith(machine) });

test('warnings alone exit 0', () => {
  const result = doctor([], { env: { CUDA_LAUNCH_BLOCKING: '1' } });
  expect(result).toMatchObject({ exit: 0, stderr: '' });
  expect(result.stdout).toMatch(
    /^driver +580[^]*\nwarning: launch-blocking\n[^]*Remedy: [^]*\n0 errors, 1 warning\.\n$/,
  );
});

test('an error exits 1, and the JSON is all that is printed', () => {
  const result = doctor(['--format', 'json'], { cuda: 12040 });
  expect(result).toMatchObject({ exit: 1, stderr: '' });
  expect(JSON.parse(result.stdout).findings).toEqual([
    { id: 'driver-too-old', severity: 'error', message: expect.any(String), remedy: expect.any(String) },
  ]);
});

test('Ctrl-C ends the programs that it started, and removes its folder', async () => {
  const [TMPDIR, pidFile] = [scratch(), path.join(scratch(), 'pid')];
  const cmake = script(`echo $$ > '${pidFile}'; exec ${SLEEP} 60`);
  const env = environmentWith({ programs: { cmake }, env: { TMPDIR } });
  const child = spawn(process.execPath, [CUGUARD, 'doctor'], { env });
  await expect.poll(() => existsSync(pidFile) && readFileSync(pidFile, 'utf8'), { timeout: 30_000 }).toBeTruthy();
  child.kill('SIGINT');
  expect(await once(child, 'exit')).toEqual([130, null]);
  expect(readdirSync(TMPDIR)).toEqual([]);

  const status = `/proc/${readFileSync(pidFile, 'utf8').trim()}/status`;
  await expect.poll(() => !existsSync(status) || /State:\s+Z/.test(readFileSync(status, 'utf8'))).toBe(true);
});

test('the manual lists every finding, and no other', () => {
  const manual = readFileSync(path.join(packageRoot, 'docs/doctor.md'), 'utf8');
  const listed = manual.match(/(?<=^\| `)[a-z-]+(?=` +\| (?:error|warning|either) )/gm);
  expect(listed.toSorted()).toEqual(FINDING_IDS.toSorted());
});

test('on a real GPU, the facts from the driver agree with nvidia-smi', async (context) => {
  needGpu(context);
  const examineHere = async () => JSON.parse(formatJson(diagnose(await gatherFacts({ project: scratch() }))));
  const fields = 'driver_version,compute_cap,memory.total,name';
  const listed = succeed('nvidia-smi', [`--query-gpu=${fields}`, '--format=csv,noheader,nounits'])
    .stdout.trim()
    .split('\n')
    .map((line) => line.split(', '));

  const report = await examineHere();
  expect(report).toMatchObject({ gpus_from: 'driver', driver: { release: listed[0][0], init_status: 0 } });
  expect(succeed('nvidia-smi', []).stdout).toContain(`Version: ${report.driver.cuda_version}`);
  expect(report.findings.filter(({ id, severity }) => severity === 'error' || id === 'program-failed')).toEqual([]);
  if (process.env.CUDA_VISIBLE_DEVICES === undefined) expect(report.gpus).toHaveLength(listed.length);
  for (const gpu of report.gpus) {
    const [, capability, mebibytes] = listed.find((row) => row[3] === gpu.name) ?? [];
    expect(gpu).toMatchObject({ compute_capability: capability, watchdog: expect.any(Boolean) });
    // nvidia-smi also counts what the driver keeps for itself.
    expect(gpu.memory_bytes / 2 ** 20 / Number(mebibytes)).toBeCloseTo(1, 1);
  }

  vi.stubEnv('CUDA_VISIBLE_DEVICES', '');
  expect((await examineHere()).findings[0].id).toBe('gpus-hidden');

  // With no compiler, the same GPUs come from nvidia-smi.
  vi.unstubAllEnvs();
  vi.stubEnv('PATH', onlyPrograms('nvidia-smi').PATH);
  for (const name of ['CC', 'CXX', 'CUDAHOSTCXX', 'NVCC_CCBIN']) vi.stubEnv(name, undefined);
  expect(await examineHere()).toMatchObject({
    driver: { release: report.driver.release, cuda_version: report.driver.cuda_version },
    gpus_from: 'nvidia-smi',
    gpus: listed.map(([, capability, , name]) => ({ name, compute_capability: capability })),
  });
});

test('the JSON has every key of version 1', () => {
  const { stdout } = doctor(['--format', 'json'], { env: { CUDA_LAUNCH_BLOCKING: '1', CUDAARCHS: '90' } });
  expect(JSON.parse(stdout)).toMatchObject(shapeOfSample('doctor-v1.json'));
});
