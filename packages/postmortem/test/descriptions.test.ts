// The descriptions are NVIDIA's, so they are asked of each toolkit's runtime and not kept here.
import path from 'node:path';
import { scratch, succeed, toolkits } from '@cuguard/tools/testing';
import { expect, test } from 'vitest';
import { explainMessages } from '../src/message/explain.ts';
import { COMMONPLACE, DISTINCTIVE } from '../src/message/phrases.ts';
import { loadStatuses } from '../src/status/table.ts';

const PROGRAM = `#include <cuda_runtime_api.h>
#include <cstdio>
int main() {
  for (int code = 0; code < 1000; ++code) {
    const cudaError_t status = static_cast<cudaError_t>(code);
    std::printf("%s\\t%s\\n", cudaGetErrorName(status), cudaGetErrorString(status));
  }
}`;

const COMMON = [1, 2, 3, 4, 9, 13, 34, 35, 46, 98, 100, 101, 209, 217, 218, 222, 400, 500, 701, 704, 709, 712, 720];
COMMON.push(800, 801, 802, 803, 804, 900, 901, 906, 999);

const FORMS = [
  (words) => words,
  (words) => `RuntimeError: CUDA error: ${words}\nCompile with TORCH_USE_CUDA_DSA to enable device-side assertions.`,
  (words) => `  what():  parallel_for failed: ${words}`,
  (words) => `GPUassert: ${words} main.cu 41`,
  (words) => `node3:77:91 [0] init.cc:12 NCCL WARN Cuda failure '${words}'`,
];

const table = await loadStatuses();

function leadingNames(text) {
  try {
    return [...explainMessages([{ text }], table).matchAll(/(?:^|^ {2})(\w+) \(\d+\), from/gm)].map(([, name]) => name);
  } catch (error) {
    if (error.name !== 'InputError') throw error;
    return [];
  }
}

test('every phrase belongs to a status', () => {
  const names = [DISTINCTIVE, COMMONPLACE].flatMap(Object.keys).flatMap((key) => key.split(' '));
  expect(names.filter((name) => !table.has(name))).toEqual([]);
});

test.for(toolkits())('the descriptions of CUDA $release lead to their own status and no other', ({ nvcc }) => {
  const cwd = scratch({ 'describe.cpp': PROGRAM });
  succeed(nvcc, ['describe.cpp', '-o', 'describe'], { cwd });
  const rows = succeed(path.join(cwd, 'describe'), [])
    .stdout.split('\n')
    .map((line) => line.split('\t'))
    .filter(([name]) => name.startsWith('cuda'));
  expect(rows.length).toBeGreaterThan(100);

  const phrased = Object.keys({ ...DISTINCTIVE, ...COMMONPLACE }).flatMap((key) => key.split(' '));
  for (const [name, description] of rows) {
    const [{ fatal, code } = {}] = table.named(name);
    const sharers = rows.filter(([, words]) => words === description).map(([each]) => each);
    for (const form of FORMS) {
      const found = leadingNames(form(description));
      if (found.length > 0 || fatal || COMMON.includes(code) || phrased.includes(name)) {
        expect.soft(found, form(description)).toEqual(sharers);
      }
    }
  }
});
