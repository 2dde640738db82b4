// What a report says that a program was built for. The GPU's architecture is given, since few are at hand.
import path from 'node:path';
import { runtimePath } from '@cuguard/core';
import { scratch, succeed, toolkits } from '@cuguard/tools/testing';
import { expect, test } from 'vitest';

const MAIN = `#include <cuguard/cuguard.cuh>
int main(int argc, char** argv) {
  for (int i = 1; i < argc; ++i) {
    cuguard::detail::text builds;
    cuguard::detail::add_unusable_builds(__FILE__, std::atoi(argv[i]), true, builds);
    std::puts(builds.c_str());
  }
}`;

test('code for one architecture or one family is named so, and runs nowhere else', (context) => {
  const toolkit = toolkits().find(({ release }) => Number(release) >= 12.9);
  if (!toolkit) context.skip('family targets need CUDA 12.9');
  const cwd = scratch({ 'main.cpp': MAIN, 'kernel.cu': '__global__ void kernel() {}' });
  const targets = ['compute_90a', 'sm_100a', 'compute_120f'];
  const flags = targets.map((code) => `-gencode=arch=${code.replace('sm', 'compute')},code=${code}`);
  const paths = ['-I', runtimePath('include'), '-L', path.join(toolkit.include, '../lib')];
  succeed(toolkit.nvcc, ['-std=c++17', '-nodlink', ...paths, ...flags, 'main.cpp', 'kernel.cu'], { cwd });

  const gpus = [89, 90, 100, 103, 110, 120, 121, 130];
  const lines = succeed(path.join(cwd, 'a.out'), gpus.map(String)).stdout.split('\n');
  const unusable = gpus.filter((_, index) => lines[index].includes('sm_100a'));
  expect(unusable).toEqual([89, 103, 110, 130]);
  expect(lines[3]).toContain('compute_90a (PTX)');
  expect(lines[3]).toContain('compute_120f (PTX)');
});
