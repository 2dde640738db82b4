// Real faults, on a real GPU. Without one, the programs are only compiled.
import { readdirSync } from 'node:fs';
import path from 'node:path';
import { CUGUARD, cuguard, generated, needGpu, run, runJson, scratch, succeed } from '@cuguard/tools/testing';
import { describe, expect, test } from 'vitest';
import { HEALTHY, MPI_AS_ANYONE, compiled, lineOf, need, sourceOf } from './examples.ts';

const faults = compiled('faults', '-g');
const guarded = compiled('guarded', '-I', generated('--libraries', 'runtime'));

/** After an assertion, cuda-gdb stands on the next instruction, so it is asked about the one before. */
function askDebugger(dump) {
  const commands = [`target cudacore ${dump}`, 'info line *($pc - 1)', 'info cuda kernels'];
  const { output } = run('cuda-gdb', ['-q', '-batch', ...commands.flatMap((each) => ['-ex', each])]);
  const [, name, line] = /triggered at PC \w+ +(.*?) +\(faults\.cu:(\d+)/.exec(output) ?? [];
  const kernel = /^\*.* Active .*\) +(\S+)\(/m.exec(output)?.[1] ?? /(\S+)\(/.exec(name)[1];
  return { kernel, line: Number(line ?? /^Line (\d+) of/m.exec(output)[1]) };
}

describe.for([
  ['wild-load', 'illegal_address', 'wild_load'],
  ['wild-store', 'illegal_address', 'wild_store'],
  ['misaligned', 'misaligned_address', 'misaligned'],
  ['shared-overrun', 'out_of_range_address', 'shared_overrun'],
  ['assert', 'assertion', 'asserting'],
  ['trap', 'trap', 'trapping'],
  ['stack-overflow', 'out_of_range_address', 'recursing'],
  ['graph-node', 'illegal_address', 'wild_store'],
  ['two-streams', 'illegal_address', 'late_store'],
  ['inlined', 'illegal_address', 'grid::inlining<float>'],
])('%s', ([scenario, kind, kernel]) => {
  test('is named by its kernel and line, as cuda-gdb names it', (context) => {
    need(context, 'cuda-gdb');
    const { exit, report } = runJson(['--keep', scratch(), faults, scenario]);
    const line = lineOf('faults', scenario);
    expect(exit).toBe(134);
    expect(report.processes).toMatchObject([{ stops: [{ kind, kernel }] }]);
    expect(report.processes[0].stops[0].frames[0]).toMatchObject({ file: sourceOf('faults'), line });
    expect(report.processes[0].stops[0].launches[0]).toMatchObject({ file: sourceOf('faults') });
    expect(askDebugger(report.processes[0].dump)).toEqual({ kernel, line });
  });

  test('has a healthy twin, of which nothing is said', (context) => {
    needGpu(context);
    expect(cuguard(['run', faults, scenario], HEALTHY)).toMatchObject({ exit: 0, stdout: 'finished\n', stderr: '' });
  });
});

test('a failed assertion has its condition and line, even without -lineinfo', (context) => {
  needGpu(context);
  const program = path.join(scratch(), 'plain');
  succeed('nvcc', ['-std=c++17', '-arch=native', sourceOf('faults'), '-o', program]);
  const place = { file: sourceOf('faults'), line: lineOf('faults', 'assert') };
  expect(runJson([program, 'assert']).report.processes[0].stops).toMatchObject([
    { frames: [place], assertions: [{ ...place, condition: 'blockIdx.x * blockDim.x + threadIdx.x != bad' }] },
  ]);
});

describe('the last kernel', () => {
  const NAMED = { exit: 134, stderr: expect.stringContaining('illegal address in kernel wild_store') };

  test('is reported in 20 runs of 20', (context) => {
    needGpu(context);
    for (let round = 0; round < 20; round++) expect(cuguard(['run', faults, 'wild-store'])).toMatchObject(NAMED);
  });

  test.for([
    'no-wait',
    'reset',
    '_exit',
    'exit-in-thread',
    'exit-handler',
    'host-assert',
    'thread',
    'exec',
    'after-exec',
  ])('is reported when the program ends by %s', (scenario, context) => {
    needGpu(context);
    expect(cuguard(['run', '--timeout', '20', faults, scenario])).toMatchObject(NAMED);
    expect(cuguard(['run', faults, scenario], HEALTHY)).toMatchObject({ exit: 0, stderr: '' });
  });

  test('is reported in a child that the command did not wait for', (context) => {
    needGpu(context);
    expect(cuguard(['run', 'sh', '-c', '"$0" no-wait &', faults])).toMatchObject({ ...NAMED, exit: 1 });
  });

  test('cannot pass in a process that has lost the library', (context) => {
    needGpu(context);
    const { exit, stderr } = cuguard(['run', 'env', 'LD_PRELOAD=', faults, 'wild-store']);
    expect(exit).not.toBe(0);
    expect(stderr).toMatch(/without cuguard's preloaded library|in kernel wild_store/);
  });

  test('cannot pass beside a profiler, with which the driver writes no dump', (context) => {
    needGpu(context);
    const cwd = scratch({ 'profiler.c': 'int InitializeInjection(void) { return 1; }\n' });
    succeed('cc', ['-shared', '-fPIC', 'profiler.c', '-o', 'profiler.so'], { cwd });
    const env = { CUDA_INJECTION64_PATH: path.join(cwd, 'profiler.so') };
    for (let round = 0; round < 5; round++) {
      const { exit, stderr } = cuguard(['run', faults, 'wild-store'], { env });
      expect(exit).not.toBe(0);
      expect(stderr).toContain('cudaErrorIllegalAddress (700), but there is no dump');
    }
  });
});

describe('a program that uses cuguard', () => {
  test.for(['guard', 'guard-in-a-loop'])("has its guard's report shown: %s", (scenario, context) => {
    needGpu(context);
    const { exit, stderr } = cuguard(['run', guarded, scenario]);
    expect(exit).toBe(134);
    expect(stderr).toContain('out-of-bounds access in kernel guarded_store\n  index 10, size 10');
    expect(stderr).toContain(
      `guarded.cu:${lineOf('guarded', 'launches-guard')}, grid 1, block 1, device 0 (confirmed)`,
    );
    expect(cuguard(['run', guarded, scenario], HEALTHY)).toMatchObject({ exit: 0, stderr: '' });
  });

  test.for(['raw', 'raw-in-a-loop'])('has the launch of a raw fault shown: %s', (scenario, context) => {
    needGpu(context);
    const launches = [{ line: lineOf('guarded', 'launches-raw'), arguments: expect.stringContaining(`${2 ** 40}`) }];
    expect(runJson([guarded, scenario]).report.processes).toMatchObject([
      { guard: null, stops: [{ kernel: 'raw_store', frames: [{ line: lineOf('guarded', 'raw') }], launches }] },
    ]);
  });

  test('is blamed only for the refusal that its checks did not handle', (context) => {
    needGpu(context);
    const { exit, report } = runJson([guarded, 'refusals']);
    expect({ exit, report }).toMatchObject({
      exit: 1,
      report: { failures: [{ block_shape: [4096, 1, 1], count: 1 }] },
    });
    expect(cuguard(['run', guarded, 'refusals'], HEALTHY)).toMatchObject({
      exit: 0,
      stdout: 'caught\nfinished\n',
      stderr: '',
    });
  });

  test('is blamed for an ignored refusal although a check then allows its status for another call', (context) => {
    needGpu(context);
    expect(runJson([guarded, 'refusal-then-failure'])).toMatchObject({
      exit: 1,
      report: { failures: [{ block_shape: [4096, 1, 1], count: 1 }] },
    });
    expect(cuguard(['run', guarded, 'refusal-then-failure'], HEALTHY)).toMatchObject({ exit: 0, stderr: '' });
  });
});

test('a stuck kernel is named with its line, and that of its launch', (context) => {
  needGpu(context);
  const { exit, stderr } = cuguard(['run', '--timeout', '3', 'sh', '-c', '"$0" stuck; true', faults]);
  expect(exit).toBe(124);
  expect(stderr).toMatch(new RegExp(`kernel spinning was running\n[^]*faults.cu:${lineOf('faults', 'stuck')}\\b`));
  expect(stderr).toMatch(new RegExp(`launched .*faults.cu:${lineOf('faults', 'launches-stuck')}, .*confirmed`));
});

test('of three ranks, the one that faults is named', (context) => {
  need(context, 'mpirun');
  const script = '[ "$OMPI_COMM_WORLD_RANK$PMI_RANK" = 1 ] || export HEALTHY=1; exec "$0" wild-load';
  const { exit, report } = runJson(['mpirun', '-n', '3', 'sh', '-c', script, faults], { env: MPI_AS_ANYONE });
  expect(exit).not.toBe(0);
  expect(report).toMatchObject({ processes: [{ rank: 1, stops: [{ kernel: 'wild_load' }] }], warnings: [] });
});

test('--sanitize fails a program that exits 0 after a fault, and passes its twin', (context) => {
  need(context, 'compute-sanitizer');
  const command = ['--sanitize', '--', 'sh', '-c', '"$0" wild-load; true', faults];
  const { exit, stderr, report } = runJson(command);
  expect(exit).toBe(1);
  expect(stderr).toContain(`faults.cu:${lineOf('faults', 'wild-load')}`);
  expect(report.sanitizer.errors).toBeGreaterThan(0);
  expect(runJson(command, HEALTHY)).toMatchObject({ exit: 0, stdout: 'finished\n' });
  expect(cuguard(['run', '--sanitize', 'racecheck', 'sh', '-c', 'exit 7']).exit).toBe(7);
});

test('--sanitize sees an overrun into the next buffer', (context) => {
  need(context, 'compute-sanitizer');
  const command = ['run', '--sanitize', '--', faults, 'neighbour'];
  const { exit, stderr } = cuguard(command);
  expect(exit).not.toBe(0);
  expect(stderr).toContain(`faults.cu:${lineOf('faults', 'wild-store')}`);
  expect(cuguard(command, HEALTHY).exit).toBe(0);
});

test('--sanitize passes on standard input, and a signal', (context) => {
  need(context, 'compute-sanitizer');
  expect(cuguard(['run', '--sanitize', '--', 'cat'], { input: 'text' })).toMatchObject({ exit: 0, stdout: 'text' });
  const script = 'trap "exit 5" TERM; kill $RUN; for i in 1 2 3 4 5; do sleep 1; done';
  const command = [process.execPath, CUGUARD, 'run', '--sanitize', '--', 'sh', '-c', script];
  expect(run('sh', ['-c', 'RUN=$$ exec "$@"', 'sh', ...command]).exit).toBe(5);
});

test('nothing is left in the temporary folder', (context) => {
  needGpu(context);
  const TMPDIR = scratch();
  expect(cuguard(['run', faults, 'assert'], { env: { TMPDIR } }).exit).toBe(134);
  expect(readdirSync(TMPDIR)).toEqual([]);
});
