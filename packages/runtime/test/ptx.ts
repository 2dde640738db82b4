// Compiles kernels to PTX, for tests of what the device will run.
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { runtimePath } from '@cuguard/core';
import { scratch, succeed } from '@cuguard/tools/testing';

/** The PTX of the whole file, and a function that gives that of the kernel whose symbol contains a name. */
export function compileToPtx(source, flags = [], nvcc = 'nvcc') {
  const cwd = scratch({ 'unit.cu': `#include <cuguard/device.cuh>\nusing namespace cuguard;\n${source}` });
  const common = ['-std=c++17', '-I', runtimePath('include'), '-Werror=all-warnings', '-ptx'];
  succeed(nvcc, [...common, ...flags, 'unit.cu'], { cwd });
  const all = readFileSync(path.join(cwd, 'unit.ptx'), 'utf8');
  const kernels = all.match(/\.entry .*?\n}/gs);
  return { all, kernel: (name) => kernels.find((each) => each.split('(')[0].includes(name)) };
}
