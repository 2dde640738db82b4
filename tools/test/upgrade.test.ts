// A project exactly as 0.1.0 scaffolded it works with this release, given the changelog's upgrade steps.
import { readFileSync, readdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { packageRoot } from '@cuguard/core';
import { CUGUARD, contentsOf, cuguard, needGpu, run, scratch, succeed, whyNoGpu } from '@cuguard/tools/testing';
import { beforeAll, describe, expect, test } from 'vitest';

const HEADERS = 'include/cuguard';

function oldProject() {
  const cwd = scratch();
  succeed('tar', ['--no-same-owner', '-mxzf', path.join(packageRoot, 'tools/released/formats/0.1.0/app.tar.gz')], {
    cwd,
  });
  return path.join(cwd, 'app');
}

/** The one upgrade step that this project needs: its reduce kernel handles a remainder itself. */
function truncateViews(cwd) {
  const file = path.join(cwd, 'src/total.cuh');
  writeFileSync(file, readFileSync(file, 'utf8').replace('view_as<', 'view_as_truncated<'));
}

/** The folder of the headers holds just what this release writes into an empty one, with no empty folder left over. */
function expectFreshHeaders(cwd) {
  const fresh = scratch({ 'cuguard.json': readFileSync(path.join(cwd, 'cuguard.json'), 'utf8') });
  expect(cuguard(['generate'], { cwd: fresh }).exit).toBe(0);
  const [actual, expected] = [cwd, fresh].map((root) => path.join(root, HEADERS));
  expect(readdirSync(actual, { recursive: true }).sort()).toEqual(readdirSync(expected, { recursive: true }).sort());
  expect(contentsOf(actual)).toEqual(contentsOf(expected));
}

const resultsOf = ({ stdout }) =>
  Object.fromEntries([...stdout.matchAll(/Test +#\d+: (\w+) [. *]+(\w+)/g)].map(([, name, result]) => [name, result]));
const ALL_PASSED = { flip: 'Passed', saxpy: 'Passed', total: 'Passed' };

test.for(['generate', 'init'])(
  "`%s` replaces all the old headers, and changes none of the project's own files",
  (command) => {
    const cwd = oldProject();
    const ownFiles = () => Object.entries(contentsOf(cwd)).filter(([file]) => !file.startsWith(HEADERS));
    const before = ownFiles();
    expect(readFileSync(path.join(cwd, HEADERS, 'check.hpp'), 'utf8')).toContain(' stamp=1 ');
    expect(cuguard(['generate', '--check'], { cwd }).exit).toBe(1);
    expect(cuguard([command], { cwd })).toMatchObject({ exit: 0, stderr: '' });
    expectFreshHeaders(cwd);
    expect(ownFiles()).toEqual(before);
  },
);

test('an old header that was edited is kept, although this release has no such file', () => {
  const cwd = oldProject();
  const folder = path.join(cwd, HEADERS, 'detail/recovery');
  writeFileSync(path.join(folder, 'sliced_job.hpp'), '// mine\n', { flag: 'a' });
  expect(cuguard(['generate'], { cwd }).exit).toBe(0);
  expect(contentsOf(folder)).toEqual({ 'sliced_job.hpp': expect.stringMatching(/mine\n$/) });
});

test('on the CPU preset, its own build upgrades the headers, and its tests pass after the step that a report names', () => {
  const cwd = oldProject();
  const build = () => succeed('cmake', ['--build', '--preset', 'cpu', '-j1'], { cwd }).output;
  const ctest = () => run('ctest', ['--preset', 'cpu'], { cwd });
  // Unoptimised, to save time.
  succeed('cmake', ['--preset', 'cpu', `-DCUGUARD_EXECUTABLE=${CUGUARD}`, '-DCMAKE_CXX_FLAGS_RELWITHDEBINFO='], {
    cwd,
  });
  expect(build()).not.toMatch(/warning/i);
  expectFreshHeaders(cwd);
  expect(succeed('build/cpu/bin/app', [], { cwd }).stdout).toContain('1000000 of 1000000 elements are right');

  const before = ctest();
  expect(resultsOf(before)).toEqual({ ...ALL_PASSED, total: 'Failed' });
  expect(before.stdout).toMatch(/use cuguard::view_as_truncated .*\n +at .*src\/total\.cuh:20,/);
  truncateViews(cwd);
  build();
  expect(resultsOf(ctest())).toEqual(ALL_PASSED);
});

describe('regenerated, and built with nvcc', () => {
  let cwd, output;

  beforeAll(() => {
    cwd = oldProject();
    expect(cuguard(['generate'], { cwd }).exit).toBe(0);
    truncateViews(cwd);
    // With no GPU, it would build for every architecture.
    const architecture = whyNoGpu() ? ['-DCMAKE_CUDA_ARCHITECTURES=80-virtual'] : [];
    const flags = ['-DCUGUARD_EXECUTABLE=OFF', '-DCMAKE_CUDA_FLAGS_RELWITHDEBINFO=', ...architecture];
    succeed('cmake', ['--preset', 'default', ...flags], { cwd });
    output = succeed('cmake', ['--build', '--preset', 'default', '-j1'], { cwd }).output;
  });

  test('it has no warning, and its tests skip when they see no GPU', () => {
    expect(output).toContain('Building CUDA object');
    expect(output).not.toMatch(/warning/i);
    const env = { CUDA_VISIBLE_DEVICES: '-1', CUGUARD_REQUIRE_GPU: '' };
    expect(Object.values(resultsOf(succeed('ctest', ['--preset', 'default'], { cwd, env })))).toEqual(
      Array(3).fill('Skipped'),
    );
  });

  test('it runs on the GPU, and passes its tests', (context) => {
    needGpu(context);
    expect(succeed('build/default/bin/app', [], { cwd }).stdout).toContain('on the GPU: 1000000 of 1000000 elements');
    expect(resultsOf(succeed('ctest', ['--preset', 'default'], { cwd }))).toEqual(ALL_PASSED);
  });
});
