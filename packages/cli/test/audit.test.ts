import path from 'node:path';
import { CUGUARD, contentsOf, cuguard, needGpu, run, scratch, succeed } from '@cuguard/tools/testing';
import { describe, expect, test } from 'vitest';

const LEGACY = 'void f(float* p) {\n  cudaFree(p);\n}\nOwner::~Owner() { cudaFree(p); }\n';

test('findings exit 1 until a baseline accepts them, and JSON has standard output to itself', () => {
  const cwd = scratch({ 'a.cu': LEGACY });
  const found = cuguard(['audit', '--format', 'json'], { cwd, env: { PATH: '' } });
  expect(found).toMatchObject({
    exit: 1,
    stderr: 'Read 1 file, with 2 calls and 0 launches: 2 errors and 0 warnings.\n',
  });
  expect(JSON.parse(found.stdout).findings).toHaveLength(2);
  expect(cuguard(['audit', '--baseline', 'ci/known.json', '--update-baseline'], { cwd }).exit).toBe(0);
  expect(cuguard(['audit', '--baseline', 'ci/known.json'], { cwd })).toMatchObject({
    exit: 0,
    stdout: 'Read 1 file, with 2 calls and 0 launches: no findings, 2 in the baseline.\n',
  });
});

test('--fix --dry-run writes nothing, and prints the patch that --fix makes', () => {
  const [patched, fixed] = [scratch({ 'my src/a.cu': LEGACY }), scratch({ 'my src/a.cu': LEGACY })];
  const dry = cuguard(['audit', '--fix', '--dry-run'], { cwd: patched });
  expect(contentsOf(patched)).toEqual({ 'my src/a.cu': LEGACY });
  succeed('git', ['apply'], { cwd: patched, input: dry.stdout });
  const { exit, stdout } = cuguard(['audit', '--fix'], { cwd: fixed });
  expect(contentsOf(fixed)).toEqual(contentsOf(patched));
  expect(exit).toBe(1);
  expect(stdout).toMatch(
    /^my src\/a.cu:5:19: error[^]*not fixed: it is in a destructor[^]*Fixed 1 site in 1 file\.\n.*run cuguard init/,
  );
});

test('progress is shown on a terminal, and cleared', () => {
  const env = { TERM: 'xterm', NODE: process.execPath, CUGUARD };
  const { stdout } = succeed('script', ['-qec', '"$NODE" "$CUGUARD" audit', '/dev/null'], {
    cwd: scratch({ 'a.cu': '' }),
    env,
  });
  expect(stdout).toContain('Reading file 1 of 1');
  expect(stdout).toContain('\r\x1b[KRead 1 file');
});

test.each([
  [['--baseline', 'absent.json'], 'Add --update-baseline'],
  [['--fix', '--dry-run', '--format', 'sarif'], 'cannot print sarif too'],
])('%j exits 2 with the cause', (flags, cause) => {
  expect(cuguard(['audit', ...flags], { cwd: scratch() })).toMatchObject({
    exit: 2,
    stdout: '',
    stderr: expect.stringContaining(cause),
  });
});

describe('a Make project, after init and --fix', () => {
  const FILES = {
    Makefile:
      'app: main.cu memory.o\n\tnvcc -Werror all-warnings -Xcompiler -Wall,-Wextra,-Werror $^ -o $@\nmemory.o: memory.c\n\tnvcc -c $<\n',
    'memory.c':
      '#include <cuda_runtime_api.h>\nint* make(void) {\n  void* p;\n  cudaMalloc(&p, 4);\n  cudaMemset(p, 0, 4);\n  return p;\n}\n',
    'main.cu': `#include <cstdio>
#include <cstdlib>
#define code 7
extern "C" int* make();
template <class T, int Step> __global__ void add(T* p, void* = nullptr) { atomicAdd(p, Step); }
int main(int count, char** words) {
  int *p = make(), sum = 0, threads = atoi(words[1]);
  cudaStream_t streams[1];
  cudaStreamCreate(&streams[0]);
  if (count == 2) add<int, code><<<1, threads, 0, streams[0]>>>(p, NULL);
  else add<int, 1> << <1, 1>> >(p);
  switch (count) { case 2: cudaDeviceSynchronize(); }
  cudaMemcpy(&sum, p, 4, cudaMemcpyDeviceToHost);
  printf("%d\\n", sum);
}
`,
  };
  let app;

  test('builds without a warning, and audits clean', () => {
    const cwd = scratch(FILES);
    expect(cuguard(['init'], { cwd }).exit).toBe(0);
    expect(cuguard(['audit', '--fix'], { cwd })).toMatchObject({
      exit: 0,
      stdout: expect.stringMatching(/^Fixed 7 sites in 2 files\.\nRead/),
    });
    succeed('make', [], { cwd });
    app = path.join(cwd, 'app');
  });

  test('gives its old output, and reports the refused launch that it used to hide', (context) => {
    needGpu(context);
    const cwd = scratch(FILES);
    succeed('make', [], { cwd });
    const original = path.join(cwd, 'app');
    for (const program of [original, app]) expect(run(program, ['32'])).toMatchObject({ exit: 0, output: '224\n' });
    expect(run(original, ['2048'])).toMatchObject({ exit: 0, output: '0\n' });
    expect(run(app, ['2048'])).toMatchObject({
      exit: 'SIGABRT',
      stderr: expect.stringMatching(/was refused[^]*main\.cu:11/),
    });
  });
});
