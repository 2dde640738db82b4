// Which launch a fault is blamed on, with a stand-in for the driver.
import { copyFileSync } from 'node:fs';
import path from 'node:path';
import { cuguard, markedLine, onlyPrograms, recordedDump, runJson, scratch, succeed } from '@cuguard/tools/testing';
import { expect, test } from 'vitest';
import { FAULTY, HEALTHY, SILENT, build, buildDriver, machine, sourceOf } from './stand-in.ts';

const program = build('launcher', 'a "launcher"', '-g');
const at = (mark, label) => ({ file: sourceOf('launcher'), line: markedLine(sourceOf('launcher'), mark), label });

function blame(scenario, options = FAULTY, which = program) {
  const result = runJson([which, scenario], options);
  expect(result).toMatchObject({ exit: 134, stdout: '' });
  return { ...result, launches: result.report.processes[0].stops[0].launches };
}

test.for(['lines', 'streams', 'graph', 'looked_up', 'varying_frames'])('nothing is said of healthy %s', (scenario) => {
  expect(cuguard(['run', program, scenario], HEALTHY)).toMatchObject(SILENT);
});

test('of three lines that launch one kernel, the guilty one is confirmed, with its shape, stream and callers', () => {
  const { launches, stderr, file } = blame('lines');
  const guilty = at('guilty', 'confirmed');
  expect(launches).toMatchObject([{ ...guilty, function: 'lines', grid_shape: [4, 1, 1], stream: 'default stream' }]);
  expect(stderr).toContain(`stand-in-launcher.c:${guilty.line}, grid 4, block 64, default stream (confirmed)\n`);
  expect(stderr).toMatch(new RegExp(`\\| LAUNCH.*guilty\n +from .*:${at('runs').line}, in main\n +process`));
  expect(cuguard(['explain', file]).stdout).toBe(stderr);
  expect(cuguard(['explain', '-'], { input: stderr }).stdout).toMatch(
    /reported: illegal address.*\n +at .*\n +launched /,
  );
});

test('without marks, each of the three is a candidate', () => {
  const { launches } = blame('lines', machine({ STAND_IN_NO_MARKS: '1' }));
  expect(launches).toMatchObject(['after', 'guilty', 'before'].map((mark) => at(mark, 'candidate')));
});

test('kernels that repeat from their own lines get no marks', () => {
  const shown = machine({ HEALTHY: '1', STAND_IN_SHOWS_MARKS: '1' });
  expect(cuguard(['run', program, 'flood'], shown)).toMatchObject(SILENT);
  expect(cuguard(['run', program, 'lines'], shown).stdout).toContain('mark');
});

test('if the guilty launch has been overwritten, an innocent one is not confirmed', () => {
  expect(blame('overflow').launches).toMatchObject([at('innocent', 'candidate')]);
});

test('launches on other streams are ruled out by a wait, a mark or their shape, and otherwise stay candidates', () => {
  expect(blame('streams').launches).toMatchObject([{ ...at('on-stream', 'confirmed'), stream: 'stream 9' }]);
  const { launches } = blame('streams', machine({ BESIDE: '1' }));
  expect(launches).toMatchObject([at('on-stream', 'candidate'), at('on-thread', 'candidate')]);
  expect(launches[0].thread).not.toBe(launches[1].thread);
});

test('a graph gives the line that captured the node, and the one that replayed it', () => {
  const { launches, stderr } = blame('graph');
  expect(launches).toMatchObject([{ ...at('captured', 'confirmed'), replay: at('replayed', 'confirmed') }]);
  expect(stderr).toMatch(/captured .*, grid 4, block 64 \(confirmed\)\n[^]*replayed .*, stream 6 \(confirmed\)/);
});

test('no node is confirmed once the graph has been changed', () => {
  const { launches } = blame('graph', machine({ ALTERED: '1' }));
  expect(launches).toMatchObject([at('other-shape', 'candidate'), at('captured', 'candidate')]);
});

test('a function that was looked up is seen, with its own default stream', () => {
  expect(blame('looked_up').launches).toMatchObject([{ ...at('looked-up', 'confirmed'), stream: 'per-thread stream' }]);
});

test('a frame that changes its size does not confuse two stacks', () => {
  const [launch] = blame('varying_frames').launches;
  const lines = launch.stack.filter(({ line }) => line !== null).map(({ line }) => line);
  expect(lines.slice(0, 3)).toEqual(['in-frame', 'calls-frame', 'runs'].map((mark) => at(mark).line));
});

test('in optimised code, which may share a call among lines, the line is a candidate', () => {
  const { launches, stderr } = blame('lines', FAULTY, build('launcher', 'optimised', '-g', '-O2'));
  expect(launches).toMatchObject([{ ...at('guilty', 'candidate'), optimised: true }]);
  expect(stderr).toContain('-O0');
});

test('refused launches do not push others out of the record', () => {
  expect(blame('after_refusals').launches).toMatchObject([at('before-refusals', 'confirmed')]);
});

test('a plug-in is not taken for one that had its address, nor for a namesake in the folder that the program moves to', () => {
  const code = (faults) =>
    `int cuLaunchKernel(); void run(void) { int faults = ${faults}; ` +
    'cuLaunchKernel("_Z9wild_loadPKfPfl", 4, 1, 1, 64, 1, 1, 0, 0L, (int*[]){&faults}, 0L); }';
  const cwd = scratch({ 'first.c': code(0), 'second.c': code(1), 'elsewhere/second.so': 'other' });
  for (const name of ['first', 'second'])
    succeed('gcc', ['-g', '-shared', '-fPIC', `${name}.c`, '-o', `${name}.so`], { cwd });
  const { launches } = blame('plug_ins', { ...FAULTY, cwd });
  expect(launches).toMatchObject([{ file: path.join(cwd, 'second.c'), label: 'confirmed' }]);
});

test('without debug information the function is named, and -g is advised', () => {
  const { launches, stderr } = blame('lines', FAULTY, build('launcher', 'plain'));
  expect(launches).toMatchObject([{ file: null, line: null, function: 'lines', label: 'candidate' }]);
  expect(stderr).toMatch(/launched {2}an unknown line, in lines, .*\n.*compile with -g/);
});

test("GNU's addr2line serves too, and without any the program is still named", () => {
  expect(blame('lines', machine(onlyPrograms('addr2line'))).launches).toMatchObject([at('guilty', 'confirmed')]);
  expect(blame('lines', machine(onlyPrograms())).stderr).toContain('an unknown line, of a "launcher"');
});

test('a program that has been rebuilt meanwhile gives no line', () => {
  const copy = path.join(scratch(), 'copy');
  copyFileSync(program, copy);
  const { report } = runJson(['sh', '-c', '"$0" lines; touch -d tomorrow "$0"', copy], FAULTY);
  expect(report.processes[0].stops[0].launches).toMatchObject([{ line: null }]);
});

test('a driver that cannot name kernels still gives the fault, with a warning', () => {
  const LD_LIBRARY_PATH = buildDriver('-DOLD_DRIVER');
  const { launches, stderr } = blame('lines', machine({ LD_LIBRARY_PATH }));
  expect(launches).toEqual([]);
  expect(stderr).toMatch(/in kernel wild_load[^]*warning: this driver cannot name kernels/);
  expect(cuguard(['run', program, 'graph'], machine({ LD_LIBRARY_PATH, HEALTHY: '1' }))).toMatchObject(SILENT);
});

test.for([100, 5000])('each assertion that failed is given once, with a condition of %i characters', (length) => {
  const CONDITION = 'i < n && "é" '.padEnd(length, 'abc');
  const { report, file, stderr } = blame('assertions', machine({ STAND_IN_DUMP: recordedDump('assert'), CONDITION }));
  expect(report.processes[0].stops[0].assertions).toEqual([
    { condition: CONDITION.slice(0, 4094), file: 'a.cu', line: 700, function: 'void asserting(int)' },
    { condition: 'j < m', file: 'b.cu', line: 800, function: 'void asserting(int)' },
  ]);
  expect(stderr).toContain('failed    j < m, at b.cu:800\n');
  expect(stderr).toContain(cuguard(['explain', file]).stdout);
  expect(cuguard(['explain', '-'], { input: stderr }).stdout).toContain('failed    j < m');
});
