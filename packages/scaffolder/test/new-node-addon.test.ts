// The project's own scripts, with this checkout's cmake-js. The package's test also runs them through npm and tsc.
import { appendFileSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { packageRoot } from '@cuguard/core';
import { cuguard, needGpu, run, scratch, skipWithoutGpu, succeed } from '@cuguard/tools/testing';
import { beforeAll, describe, expect, test } from 'vitest';
import { addNestedSources, expectNestedSourcesIn, newProject, plantBadIndex } from './new-support.ts';

const tools = scratch({
  tsc: "#!/bin/sh\nexec esbuild 'src/*.ts' 'tests/*.ts' 'generated/**/*.ts' --outdir=dist --sourcemap --log-level=error",
  cuguard: `#!/bin/sh\nexec node '${packageRoot}/dist/cuguard.js' "$@"`,
});
const PATH = [tools, path.join(packageRoot, 'node_modules/.bin'), process.env.PATH].join(':');

const CATCHES = `import * as addon from './dist/src/index.js';
const error = await addon.kernels.saxpy({ over: 3 }, 2, new Float32Array(3), new Float32Array(3)).catch((e) => e);
const later = await addon.rowSums({ data: new Float32Array(1), rows: 1, columns: 1 }).catch((e) => e);
const classes = [addon.OutOfBoundsError, addon.CudaError, Error].map((each) => error instanceof each);
console.log(JSON.stringify({ ...error, message: error.message, classes, later: later.fatal }));`;

describe.for([
  ['with nvcc', '', []],
  ['for the CPU backend', ':cpu', ['--conditions=cuguard-cpu']],
])('an addon built %s', ([, ending, flags]) => {
  const cwd = newProject('2 Addon', 'node-addon');
  const { scripts } = JSON.parse(readFileSync(`${cwd}/package.json`, 'utf8'));
  const script = (name, env) => run('sh', ['-c', scripts[name + ending]], { cwd, env: { PATH, ...env } });
  const needDevice = (context) => ending || needGpu(context);
  const build = () => {
    const { exit, output } = script('build', { CUDAARCHS: run('sh', ['-c', 'nvidia-smi']).exit === 0 ? '' : '75' });
    expect(exit, output).toBe(0);
    expect(output).not.toMatch(/warning:/);
  };
  beforeAll(() => {
    addNestedSources(cwd);
    build();
  });

  test('binds the kernels of its subfolders, whose files share a name and have extended lambdas', (context) => {
    expectNestedSourcesIn(`${cwd}/build/${ending ? 'cpu' : 'default'}/addon.node`);
    needDevice(context);
    const code = `import { kernels } from './dist/src/index.js';
      for (const kernel of [kernels.audio_kernel, kernels.video_kernel])
        console.log((await kernel({ grid: 1, block: 1 }, new Int32Array(1))).out[0]);`;
    writeFileSync(`${cwd}/nested.js`, code);
    expect(run(process.execPath, [...flags, 'nested.js'], { cwd })).toMatchObject({ exit: 0, output: '1\n2\n' });
  });

  if (!ending) {
    test('says that there is no GPU, and skips the tests that need one unless one is required', () => {
      const hidden = (name, required) => script(name, { CUDA_VISIBLE_DEVICES: '-1', CUGUARD_REQUIRE_GPU: required });
      expect(hidden('start', '')).toMatchObject({ exit: 77, stderr: expect.stringMatching(/^No\w+Error: cuguard: /) });
      expect(hidden('test', '')).toMatchObject({ exit: 0, stdout: expect.stringMatching(/ pass 1\n.* skipped 3\n/s) });
      expect(hidden('test', '1').exit).toBe(1);
    });
  }

  test('computes its result, and passes its tests', (context) => {
    needDevice(context);
    expect(script('start')).toMatchObject({
      exit: 0,
      output: '2 * 3 + 1 = 7: 1000000 of 1000000 elements are right\n',
    });
    expect(script('test')).toMatchObject({ exit: 0, stdout: expect.stringMatching(/ pass 4\n/) });
  });

  test('gets a binding for a new kernel, and rejects with a typed error for a bad index', (context) => {
    if (!ending) skipWithoutGpu(context);
    const line = plantBadIndex(`${cwd}/src/kernels.cu`);
    appendFileSync(`${cwd}/src/kernels.cu`, '__global__ void added(cuguard::span<int>) {}\n');
    expect(cuguard(['add', 'gather', 'pick'], { cwd }).stdout).toMatch(/npm run build\S*\n {2}ctest --test-dir build/);
    rmSync(`${cwd}/tests/pick_test.cu`); // to save time
    writeFileSync(`${cwd}/src/instances.cu`, /```cpp\n(.*?)```/s.exec(readFileSync(`${cwd}/README.md`, 'utf8'))[1]);
    build();
    expect(readFileSync(`${cwd}/generated/cuguard/node/index.ts`, 'utf8')).toMatch(
      /pick_kernel\(launch.*added\(launch/s,
    );

    needDevice(context);
    writeFileSync(`${cwd}/catches.js`, CATCHES);
    expect(JSON.parse(run(process.execPath, [...flags, 'catches.js'], { cwd }).stdout)).toMatchObject({
      classes: [true, true, true],
      name: 'OutOfBoundsError',
      kind: 'out_of_bounds',
      fatal: true,
      status: { library: 'runtime', code: 710, name: 'cudaErrorAssert' },
      location: { file: `${cwd}/catches.js`, line: 2 },
      facts: { kernel: 'saxpy', parameter: 'x', index: '3', size: '3', file: `${cwd}/src/kernels.cu`, line: `${line}` },
      message: expect.stringMatching(
        /^cuguard: out-of-bounds access in kernel saxpy\n.*catches\.js:2, .*\(confirmed\)/s,
      ),
      later: true,
    });
    expect(script('start')).toMatchObject({ exit: 1, stderr: expect.stringMatching(/launched .*src\/index\.ts:\d+/) });
    expect(script('test').exit).toBe(1);
  });

  if (ending) {
    test('without cuguard, a changed signature fails the build', () => {
      writeFileSync(`${cwd}/src/kernels.cu`, '');
      const broken = scratch({ cuguard: '#!/bin/sh\nexit 1' });
      const { exit, output } = script('build', { PATH: `${broken}:${PATH}` });
      expect({ exit, output }).toEqual({ exit: 1, output: expect.stringContaining('run `cuguard generate`') });
    });
  }
});

test('a build notices the first kernel in a subfolder that had none', () => {
  const cwd = scratch();
  expect(cuguard(['new', '.', '--yes', '--template', 'node-addon'], { cwd }).exit).toBe(0);
  mkdirSync(`${cwd}/src/empty`);
  const cmake = (...args) => succeed('cmake', args, { cwd, env: { PATH } }).stdout;
  const generates = () => cmake('--build', 'build', '--target', 'cuguard_headers_generate').includes('Updating');
  cmake('-B', 'build', '-DCUGUARD_CPU=ON', '-DCMAKE_JS_INC=unused');
  expect([generates(), generates()]).toEqual([true, false]);
  writeFileSync(`${cwd}/src/empty/first.cu`, '__global__ void first_here() {}\n');
  expect(generates()).toBe(true);
  expect(readFileSync(`${cwd}/generated/cuguard/node/index.ts`, 'utf8')).toContain('first_here(launch');
});
