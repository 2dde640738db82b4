// What programs write under CUGUARD_REPORT, and what `cuguard explain` makes of it.
import { readFileSync, readdirSync, statSync } from 'node:fs';
import { hostname } from 'node:os';
import path from 'node:path';
import { cuguard, needGpu, run, scratch, skipOrFail } from '@cuguard/tools/testing';
import { expect, test } from 'vitest';
import { programOf, whyNotBuilt } from './programs.ts';

const failures = programOf('report-files', 'failures');
const strictly = new TextDecoder('utf-8', { fatal: true });

function reportsOf(program, args, env = {}, folder = path.join(scratch(), 'not there/yet')) {
  // With no other variables, since the tests may themselves be one rank of a job.
  const settings = Object.entries({
    LD_LIBRARY_PATH: process.env.LD_LIBRARY_PATH ?? '',
    ...env,
    CUGUARD_REPORT: folder,
  });
  const result = run('env', ['-i', ...settings.map(([name, value]) => `${name}=${value}`), program, ...args]);
  const files = readdirSync(folder).map((name) => path.join(folder, name));
  return { ...result, folder, files, reports: files.map((file) => JSON.parse(strictly.decode(readFileSync(file)))) };
}

test('one file holds each failure of a process, and no status that was allowed', () => {
  const before = Date.now();
  const { reports, files, output } = reportsOf(failures, ['several']);
  const [{ pid, failures: written }] = reports;
  const common = {
    time_us: expect.any(Number),
    file: expect.stringMatching(/failures\.cpp$/),
    line: expect.any(Number),
    thread: pid,
  };
  expect(reports).toEqual([
    {
      format: 'cuguard-report',
      version: 1,
      host: hostname(),
      pid,
      rank: null,
      rank_from: null,
      failures: [
        {
          ...common,
          kind: 'failed_call',
          fatal: false,
          delivery: 'returned',
          status: { library: 'runtime', code: 12, name: 'cudaErrorInvalidPitchValue' },
          message: expect.stringMatching(/^cuguard: cudaErrorInvalidPitchValue returned .*\n {2}at /),
          facts: { call: 'cudaErrorInvalidPitchValue' },
        },
        {
          ...common,
          kind: 'device_fault',
          fatal: true,
          delivery: 'raised',
          status: { library: 'runtime', code: 700, name: 'cudaErrorIllegalAddress' },
          message: expect.stringMatching(/^cuguard: earlier GPU work failed\n/),
          facts: { call: 'cudaErrorIllegalAddress' },
        },
      ],
    },
  ]);
  expect(written[0].time_us).toBeGreaterThanOrEqual(before * 1000);
  expect(path.basename(files[0])).toContain(`-${pid}-`);
  expect(output).toBe('finished\n');
  expect(cuguard(['explain', files[0]])).toMatchObject({
    exit: 0,
    stdout: expect.stringContaining('earlier GPU work failed'),
  });
});

test('the report is printed when several threads let a fault go uncaught at once', () => {
  for (let round = 0; round < 20; round++) {
    expect(run(failures, ['uncaught'])).toMatchObject({
      exit: 'SIGABRT',
      stderr: expect.stringContaining('earlier GPU work failed'),
    });
  }
});

test('a healthy program writes nothing', () => {
  expect(reportsOf(failures, ['healthy'], {}, scratch()).files).toEqual([]);
});

test.for([
  [{ OMPI_COMM_WORLD_RANK: '3', SLURM_PROCID: '0' }, 3, 'OMPI_COMM_WORLD_RANK'],
  [{ PMI_RANK: '0' }, 0, 'PMI_RANK'],
  [{ SLURM_PROCID: '12' }, 12, 'SLURM_PROCID'],
  [{ RANK: '5', WORLD_SIZE: '8', SLURM_PROCID: '1' }, 5, 'RANK'],
  [{ RANK: '5' }, null, null],
  [{ PMIX_RANK: '1x', PMI_RANK: '-1', SLURM_PROCID: '' }, null, null],
])('%j gives the rank %s', ([env, rank, from]) => {
  expect(reportsOf(failures, ['several'], env).reports).toMatchObject([{ rank, rank_from: from }]);
});

test('any file name is written as valid JSON and UTF-8', () => {
  const [{ failures: written }] = reportsOf(failures, ['odd-name']).reports;
  expect(written[0].file).toBe('a "b"\\c\té🙂 é \xed\xa0\x80 \xe2\x82');
});

test('threads that fail in a loop neither break the file, nor fill the disk, nor crowd out the fatal failure', () => {
  const { reports, files } = reportsOf(failures, ['flood']);
  expect(reports[0].failures.length).toBeGreaterThan(1000);
  expect(reports[0].failures.at(-1)).toMatchObject({ fatal: true });
  expect(statSync(files[0]).size).toBeLessThan(1.01 * 2 ** 20);
});

test('a full file keeps the last raised and the last returned failure, and explain counts the rest', () => {
  const { reports, files } = reportsOf(failures, ['full']);
  const written = reports[0].failures;
  expect(written.slice(-2)).toMatchObject([
    { delivery: 'raised', status: { name: 'cudaErrorInvalidSymbol' } },
    { delivery: 'returned', status: { name: 'cudaErrorInvalidTexture' } },
  ]);
  const dropped = written.reduce((sum, { dropped_before = 0 }) => sum + dropped_before, 0);
  expect(written.length + dropped).toBe(20_003);
  expect(statSync(files[0]).size).toBeLessThan(2.01 * 2 ** 20);
  const { stdout } = cuguard(['explain', files[0]]);
  expect(stdout).toMatch(/decisive\]\ncuguard: cudaErrorInvalidSymbol/);
  expect(stdout).toContain(`dropped ${dropped} further failures`);
});

test("a guard's report is written when the program's own check aborts", () => {
  const { exit, reports } = reportsOf(programOf('unhandled-faults', 'on_cpu'), ['aborts']);
  expect(exit).toBe('SIGABRT');
  expect(reports).toMatchObject([
    { failures: [{ fatal: true, delivery: 'logged', facts: { index: '9', size: '4' } }] },
  ]);
});

test('a C program writes one too', () => {
  const { exit, stderr, reports } = reportsOf(programOf('c99', 'checks'), ['fatal']);
  expect(exit).toBe('SIGABRT');
  expect(reports).toMatchObject([
    { version: 1, failures: [{ kind: 'device_fault', delivery: 'raised', message: stderr.trimEnd() }] },
  ]);
});

test('explain puts a rank that faulted before one that failed later', () => {
  const { folder } = reportsOf(failures, ['several'], { SLURM_PROCID: '7' });
  expect(reportsOf(failures, ['several'], { SLURM_PROCID: '2' }, folder).files).toHaveLength(2);
  expect(cuguard(['explain', folder]).stdout).toMatch(/^Rank 7 failed first/);
});

test('of two MPI ranks, explain names the one that faulted, and a healthy job writes nothing', (context) => {
  needGpu(context);
  skipOrFail(context, whyNotBuilt('report-files', 'ranks'));
  const folder = scratch();
  const env = {
    CUGUARD_REPORT: folder,
    OMPI_ALLOW_RUN_AS_ROOT: '1',
    OMPI_ALLOW_RUN_AS_ROOT_CONFIRM: '1',
    OMPI_MCA_rmaps_base_oversubscribe: '1',
  };
  const job = (scenario) =>
    run('mpiexec', ['-n', '2', programOf('report-files', 'ranks'), scenario], { env, timeout: 120_000 });
  expect(job('healthy')).toMatchObject({ exit: 0 });
  expect(readdirSync(folder)).toEqual([]);

  expect(job('fault').exit).not.toBe(0);
  expect(readdirSync(folder)).toHaveLength(2);
  expect(cuguard(['explain', folder]).stdout).toMatch(
    /^Rank 1 failed first.*kernel dawdle.*cudaErrorIllegalAddress.*ank 0.*did not finish/s,
  );
});
