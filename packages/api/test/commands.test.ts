// Each function is run beside its command, in a twin folder, and must write the same files and say the same things.
import { readFileSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { PROJECT_TEMPLATES, packageRoot } from '@cuguard/core';
import { contentsOf, cuguard, recordedDump, run, scratch, storedSample } from '@cuguard/tools/testing';
import { describe, expect, test } from 'vitest';
import * as api from '../src/index.ts';

const REPOSITORY = {
  'CMakeLists.txt': 'cmake_minimum_required(VERSION 3.24)\nproject(old CUDA)\nadd_executable(old step.cu)\n',
  'step.cu': [
    '__global__ void advance(float* p) {}',
    'void step(float* p, float* q) {',
    '  cudaMemcpy(p, q, 4, cudaMemcpyDeviceToDevice);',
    '  advance<<<1, 32>>>(p);',
    '}',
    'void stop(float* p) noexcept { cudaMemset(p, 0, 4); }\n',
  ].join('\n'),
};

/** Calls the function in one copy of the files and the command in another, and compares what they leave. */
async function both(files, call, options, args) {
  const [cwd, twin] = [scratch(files), scratch(files)];
  const result = await call({ cwd, ...options });
  const command = cuguard(args, { cwd: twin });
  expect(contentsOf(cwd)).toEqual(contentsOf(twin));
  return { cwd, twin, result, ...command };
}

const lineOf = ({ program, args }) => `  ${[program, ...args].join(' ')}\n`;
const pathsOf = ({ changes }) => changes.map((change) => change.path).sort();

describe('createProject', () => {
  test.for([
    [{}, []],
    [
      { template: 'library', kernel: ['scan'], prefix: 'acme' },
      '--template library --kernel scan --prefix acme'.split(' '),
    ],
  ])('with %j, makes the project that `new` makes', async ([options, flags]) => {
    const { cwd, result, stdout } = await both({}, api.createProject, { dir: 'my', ...options }, [
      'new',
      'my',
      ...flags,
    ]);
    expect(result.folder).toBe(path.join(cwd, 'my'));
    expect(pathsOf(result)).toEqual(Object.keys(contentsOf(result.folder)).sort());
    expect(result.commands).toHaveLength(4);
    expect(stdout).toContain(result.commands.map(lineOf).join(''));
    for (const { message } of result.notes) expect(stdout).toContain(message);
  });

  test('a dry run lists the same files, and writes none', async () => {
    const options = { dir: 'test', template: 'library', dryRun: true };
    const { cwd, result, stdout } = await both(
      {},
      api.createProject,
      options,
      'new test --template library --dry-run'.split(' '),
    );
    expect(stdout).toBe(result.changes.map((change) => `${change.action}   test/${change.path}\n`).join(''));
    expect(result.notes[0].message).toContain('Its namespace is');
    expect(contentsOf(cwd)).toEqual({});
  });
});

describe('addKernel', () => {
  const options = { kernel: 'scan', name: 'sums' };

  test('adds what `add` adds, and says how to test it', async () => {
    const { cwd, result, stdout } = await both(REPOSITORY, api.addKernel, options, ['add', 'scan', 'sums']);
    expect(result.changes).toContainEqual({ action: 'create', path: 'sums.cuh' });
    expect(stdout).toContain(result.commands.map(lineOf).join(''));
    expect(result.commands.at(-1)).toEqual({ program: './sums_test', args: [] });
    expect(result.steps[0].file).toBe(path.join(cwd, 'CMakeLists.txt'));
    expect(stdout).toContain(result.steps[0].code.join('\n  '));
    expect(await api.addKernel({ cwd, ...options })).toMatchObject({ changes: [], commands: [] });
  });

  test('finds the project from a link to one of its folders, and a dry run writes nothing', async () => {
    const files = { 'cuguard.json': '{"sourceDir": "gpu"}', 'docs/page.md': '' };
    const [folder, cwd] = [scratch(files), path.join(scratch(), 'link')];
    symlinkSync(path.join(folder, 'docs'), cwd);
    const result = await api.addKernel({ cwd, ...options, dryRun: true });
    expect([result.folder, result.changes[0]]).toEqual([folder, { action: 'create', path: 'gpu/sums.cuh' }]);
    expect(contentsOf(folder)).toEqual(files);
  });
});

describe('init', () => {
  test('adopts a repository as `init` does', async () => {
    const { cwd, result, stdout } = await both(REPOSITORY, api.init, {}, ['init']);
    expect(result).toMatchObject({ folder: cwd, builds: ['CMake'], libraries: ['runtime'], withheldDiff: '' });
    expect(result.changes).toContainEqual({ action: 'update', path: 'CMakeLists.txt' });
    expect([...pathsOf(result), 'step.cu']).toEqual(Object.keys(contentsOf(cwd)).sort());
    expect(result.diff).toContain('+cuguard_generate(');
    expect(stdout).toContain(result.diff);
    expect((await api.init({ cwd })).changes).toEqual([]);
  });

  test('takes a folder and each flag', async () => {
    const files = { 'old/Makefile': 'all:\n\tnvcc -std=c++11 step.cu\n', 'old/step.cu': REPOSITORY['step.cu'] };
    const options = { dir: 'old', out: 'gen', prefix: 'acme', edit: false, dryRun: true };
    const args = 'init old --out gen --prefix acme --no-edit --dry-run'.split(' ');
    const { cwd, result, stdout } = await both(files, api.init, options, args);
    expect(contentsOf(cwd)).toEqual(files);
    expect(pathsOf(result)).toContain('gen/acme/check.h');
    expect(result).toMatchObject({ diff: '', withheldDiff: expect.stringContaining('+++ b/Makefile') });
    expect(stdout).toContain(result.withheldDiff);
    expect(stdout).toContain(`old/Makefile:2: ${result.steps[0].message}`);
  });
});

describe('audit', () => {
  test.for(['text', 'json', 'sarif'])('reports what the command reports, as %s', async (format) => {
    const files = { ...REPOSITORY, 'open.cu': 'void f() { cudaFree(0);\n' };
    const { cwd, twin, result, stdout, exit } = await both(files, api.audit, { format }, ['audit', '--format', format]);
    expect([result.passed, exit]).toEqual([false, 1]);
    expect(result.report).toBe(stdout.replace(twin, cwd).replace(/^Read 2 files.*\n/m, ''));
    expect(result.findings).toHaveLength(3);
    expect(result.findings[0]).toEqual({
      rule: 'unchecked-call',
      level: 'error',
      file: path.join(cwd, 'step.cu'),
      line: 3,
      column: 3,
      message: 'the status of cudaMemcpy is discarded',
    });
    expect(result.unreadable).toEqual([
      { file: path.join(cwd, 'open.cu'), line: 1, message: 'this "{" has no partner' },
    ]);
  });

  test('takes paths, exclusions and rules to turn off', async () => {
    const bad = REPOSITORY['step.cu'];
    const files = { 'src/a.cu': bad, 'src/b.cu': bad, 'c.cu': bad };
    const options = { paths: ['src'], exclude: ['b.cu'], disable: ['unchecked-call'] };
    const { result, stdout } = await both(
      files,
      api.audit,
      options,
      'audit src --exclude b.cu --disable unchecked-call'.split(' '),
    );
    expect(result.findings).toMatchObject([{ rule: 'unchecked-launch', file: expect.stringMatching(/a\.cu$/) }]);
    expect(stdout).toContain(result.report);
  });

  test('fixes what the command fixes, and gives the reason for what it leaves', async () => {
    const preview = await both(REPOSITORY, api.audit, { fix: true, dryRun: true }, ['audit', '--fix', '--dry-run']);
    expect(contentsOf(preview.cwd)).toEqual(REPOSITORY);
    const { result, stdout } = await both(REPOSITORY, api.audit, { fix: true }, ['audit', '--fix']);
    for (const each of [result, preview.result]) {
      expect(each).toMatchObject({ fixed: 2, diff: preview.stdout, changes: [{ action: 'update', path: 'step.cu' }] });
      expect(each.findings).toMatchObject([{ notFixed: expect.stringContaining('noexcept') }]);
      expect(each.warnings).toEqual([{ message: expect.stringContaining('run cuguard init') }]);
    }
    expect(stdout).toContain(`${result.report}Fixed 2 sites in 1 file.`);
  });

  test("fixes with the repository's own check, and passes only once that is written", async () => {
    const files = {
      'a.cu': '#define CHECK(x) if ((x) != cudaSuccess) abort()\nvoid f(int* p) { cudaMemset(p, 0, 4); }\n',
    };
    const options = { fix: true, macro: ['CHECK'] };
    expect(await api.audit({ cwd: scratch(files), ...options, dryRun: true })).toMatchObject({
      passed: false,
      fixed: 1,
    });
    const { cwd, result, exit } = await both(files, api.audit, options, ['audit', '--fix', '--macro', 'CHECK']);
    expect([result.passed, exit]).toEqual([true, 0]);
    expect(contentsOf(cwd)['a.cu']).toContain('CHECK(cudaMemset(p, 0, 4));');
  });

  test('writes the baseline that the command writes, and then accepts only its findings', async () => {
    const [baseline, updateBaseline] = ['ci/known.json', true];
    const args = ['audit', '--baseline', baseline, '--update-baseline'];
    const preview = await both(REPOSITORY, api.audit, { baseline, updateBaseline, dryRun: true }, [
      ...args,
      '--dry-run',
    ]);
    expect(contentsOf(preview.cwd)).toEqual(REPOSITORY);
    const { cwd, result } = await both(REPOSITORY, api.audit, { baseline, updateBaseline }, args);
    expect(result).toMatchObject({ passed: true, findings: [], changes: [{ action: 'create', path: baseline }] });
    expect(await api.audit({ cwd, baseline })).toMatchObject({ passed: true, findings: [] });
    const grown = scratch({ ...contentsOf(cwd), 'new.cu': 'void g() { cudaDeviceSynchronize(); }' });
    expect(await api.audit({ cwd: grown, baseline })).toMatchObject({ passed: false, findings: [{ line: 1 }] });
  });
});

describe('explain', () => {
  const files = {
    'job.log': 'step 1\nCUDA error: out of memory\n',
    'reports/a.json': storedSample('report-v1.json'),
    'reports/b.json': '',
    700: 'CUDA error: out of memory',
  };

  test.for([
    { text: 'cudaErrorIllegalAddress' },
    { text: storedSample('run-v1.json') },
    { paths: ['job.log'] },
    { paths: ['reports'] },
    { paths: [recordedDump('wild-store')] },
  ])('says what the command says, in case %#', async (options) => {
    const { cwd, result, stdout, stderr } = await both(files, api.explain, options, [
      'explain',
      ...(options.paths ?? [options.text]),
    ]);
    const local = (text) => text.replaceAll(`${cwd}/`, ''); // the function names files for this process's folder
    expect(local(`${result.text}\n`)).toBe(stdout);
    expect(result.warnings.map(({ message }) => `cuguard: warning: ${local(message)}\n`).join('')).toBe(stderr);
  });

  test('never takes a text for a path, nor a path for a text', async () => {
    const cwd = scratch(files);
    expect((await api.explain({ cwd, text: '700' })).text).toContain('cudaErrorIllegalAddress');
    expect((await api.explain({ cwd, paths: ['700'] })).text).toContain('cudaErrorMemoryAllocation');
    await expect(api.explain({ cwd, text: path.join(cwd, 'job.log') })).rejects.toThrow('found no CUDA status');
  });
});

test.for([
  ['createProject', { dir: 'x', template: 'game' }, 'new x --template game'],
  ['createProject', { dir: 'x', prefix: '1' }, 'new x --prefix 1'],
  ['createProject', { dir: '' }, 'new '],
  ['addKernel', { kernel: 'scan', name: 'class' }, 'add scan class'],
  ['init', { dir: 'absent' }, 'init absent'],
  ['audit', { disable: ['nothing'] }, 'audit --disable nothing'],
  ['audit', { updateBaseline: true }, 'audit --update-baseline'],
  ['audit', { baseline: 'b', updateBaseline: true, fix: true }, 'audit --baseline b --update-baseline --fix'],
])("%s(%j) rejects with the command's message", async ([name, options, line]) => {
  const rejection = (given) => api[name](given).catch((error) => error);
  const { result, exit, stderr } = await both({}, rejection, options, line.split(' '));
  expect(result).toBeInstanceOf(api.InputError);
  expect([exit, stderr]).toEqual([2, `cuguard: ${result.message}\n`]);
});

test.for([
  ['createProject', {}, 'the option dir is missing'],
  ['createProject', { dir: 'x', kernel: 'scan' }, 'the option kernel must be a list of strings'],
  ['createProject', { dir: 'x', run: true }, 'there is no option named run'],
  ['addKernel', { cwd: 'absent', kernel: 'scan', name: 'sums' }, 'the option cwd must name a folder'],
  ['init', { edit: 'no' }, 'the option edit must be a boolean'],
  ['audit', { paths: [1] }, 'the option paths must be a list of strings'],
  ['audit', { paths: ['a\0'] }, 'the option paths has a NUL character'],
  ['audit', { format: 'toString' }, 'must be one of text, json, sarif'],
  ['explain', {}, 'give either'],
  ['explain', { text: '700', paths: ['a'] }, 'give either'],
  ['explain', { text: ' ' }, 'the text is empty'],
  ['explain', { paths: ['a', 'b'] }, 'no such file or directory'],
])('%s(%j) rejects, and writes nothing', async ([name, options, message]) => {
  const cwd = scratch();
  const error = await api[name]({ cwd, ...options }).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(api.InputError);
  expect(error.message).toContain(message);
  expect(contentsOf(cwd)).toEqual({});
});

describe('the shipped types', () => {
  const types = readFileSync(path.join(import.meta.dirname, '../src/public.d.ts'), 'utf8');
  const membersOf = (name) => types.split(`interface ${name} {`)[1].split('\n}')[0];

  test.for([
    ['generate', 'GenerateOptions', ['depfile']],
    ['new', 'CreateProjectOptions', ['run', 'yes']],
    ['add', 'AddKernelOptions', []],
    ['init', 'InitOptions', []],
    ['audit', 'AuditOptions', []],
    ['explain', 'ExplainOptions', []],
  ])('have an option for each flag of `%s`', ([command, name, onlyFlags]) => {
    const flags = cuguard([command, '--help']).stdout.match(/(?<=^ {2}--(?:no-)?)(?!no-)[\w-]+/gm) ?? [];
    const keys = flags.map((flag) => flag.replace(/-(\w)/g, (_, letter) => letter.toUpperCase()));
    expect(keys.filter((key) => !membersOf(name).includes(`  ${key}?:`))).toEqual(onlyFlags);
  });

  test('name every project template', () => {
    expect(membersOf('CreateProjectOptions').match(/(?<=')[\w-]+(?=')/g)).toEqual(Object.keys(PROJECT_TEMPLATES));
  });
});

test("the bundled functions print nothing, and leave the process's folder, exit code and V8 flags alone", () => {
  const script = `import v8 from 'node:v8';
    const state = () => [process.cwd(), process.exitCode, v8.cachedDataVersionTag()].join();
    const before = state();
    const api = await import(${JSON.stringify(path.join(packageRoot, 'dist/index.js'))});
    await api.createProject({ dir: 'app', dryRun: true });
    await api.addKernel({ kernel: 'scan', name: 'sums' });
    await api.init({ dryRun: true });
    await api.audit({ fix: true });
    await api.explain({ text: '700' });
    process.env.CXX = 'absent';
    const failure = await api.createProject({ dir: 'other' }).catch((error) => error);
    console.log(state() === before, failure instanceof api.ToolError);`;
  const result = run(process.execPath, ['--input-type=module', '-e', script], { cwd: scratch(REPOSITORY) });
  expect(result).toMatchObject({ exit: 0, output: 'true true\n' });
});
