// Builds cccl.cu with each toolkit whose CCCL has cuda::buffer, and runs it on a GPU.
import { existsSync } from 'node:fs';
import path from 'node:path';
import { packageRoot, runtimePath } from '@cuguard/core';
import { needGpu, run, scratch, toolkits } from '@cuguard/tools/testing';
import { describe, expect, test } from 'vitest';
import { STRICT } from './support.ts';

describe.for(toolkits())('with the CCCL of CUDA $release', ({ release, nvcc, include }) => {
  const program = path.join(scratch(), 'cccl');
  const build = (context) => {
    if (!existsSync(path.join(include, 'cccl/cuda/buffer')))
      context.skip(`CUDA ${release} has no <cuda/buffer>, which came with 13.2`);
    if (existsSync(program)) return;
    const includes = [runtimePath('include'), path.join(packageRoot, 'examples/support')].map((each) => `-I${each}`);
    const flags = ['-std=c++17', '-Werror=all-warnings', `-Xcompiler=${STRICT}`, ...includes];
    const result = run(nvcc, [...flags, path.join(import.meta.dirname, 'cccl.cu'), '-o', program]);
    expect(result).toMatchObject({ exit: 0, stderr: '' });
  };

  test("each library's buffers are arguments of the other's launch", build);

  test('on a GPU they give the right results, and a guard names the buffer', (context) => {
    build(context);
    needGpu(context);
    expect(run(program, ['healthy'])).toMatchObject({ exit: 0, stdout: 'finished\n', stderr: '' });
    const { exit, stdout } = run(program, ['overrun']);
    expect(stdout).toMatch(
      /^cuguard: out-of-bounds access in .* add\n {2}index 4, size 4, in buffer weights\n.*cccl.cu:/,
    );
    expect(exit).toBe(2);
  });
});
