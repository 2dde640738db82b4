// The time and memory that `cuguard audit` takes, on a made-up repository and on one of ten times its size.
import { mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { runMeasured } from './run-measured.ts';
import { median, timeInTurn } from './statistics.ts';

const PROJECTS = 25;
const ROUNDS = 3;

const HEADER = `#pragma once
#include <cuda_runtime.h>
#define CHECK(call) require((call), #call, __LINE__)
inline void require(cudaError_t status, const char* call, int line) {
  if (status != cudaSuccess) fail(cudaGetErrorString(status), call, line);
}
`;

/** A kernel and its host code. One in four has two findings. */
function unit(name: string, index: number): string {
  const isCareless = index % 4 === 0;
  return `
// Smooths each row of an image, and adds the rows' sums to a total.
template <class T, int Radius>
__global__ void ${name}_kernel(const T* __restrict__ in, T* out, T* total, int width, int height) {
  __shared__ T partial[256];
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y;
  T sum = 0;
  for (int offset = -Radius; offset <= Radius; ++offset) {
    if (x + offset >= 0 && x + offset < width) sum += in[y * width + x + offset] / T(2 * Radius + 1);
  }
  if (x < width) out[y * width + x] = sum;
  partial[threadIdx.x] = sum;
  for (int step = 128; step > 0; step /= 2) {
    __syncthreads();
    if (threadIdx.x < step) partial[threadIdx.x] += partial[threadIdx.x + step];
  }
  if (threadIdx.x == 0) atomicAdd(total, partial[0]);
}

float ${name}(const std::vector<float>& image, int width, cudaStream_t stream) {
  const int height = static_cast<int>(image.size()) / width;
  float *memory = nullptr, total = 0;
  cudaError_t status = cudaMalloc(&memory, (2 * image.size() + 1) * sizeof(float));
  if (status != cudaSuccess) throw std::runtime_error("no memory for ${name}");
#ifdef VERBOSE
  std::printf("smoothing %d rows of %d\\n", height, width);
#else
  count_call("${name}");
#endif
  CHECK(cudaMemcpyAsync(memory + 1, image.data(), image.size() * sizeof(float), cudaMemcpyDefault, stream));
  const dim3 grid((width + 255) / 256, height);
  ${name}_kernel<float, 3><<<grid, 256, 0, stream>>>(memory + 1, memory + 1 + image.size(), memory, width, height);
  ${isCareless ? '' : 'CHECK(cudaGetLastError());'}
  CHECK(cudaMemcpy(&total, memory, sizeof total, cudaMemcpyDefault));
  ${isCareless ? 'cudaFree(memory);' : 'CHECK(cudaFree(memory));'}
  return total;
}
`;
}

/** Gives its size in megabytes. Every project has the same header and some of the same names, as samples do. */
function writeRepository(root: string, projects: number): number {
  let bytes = 0;
  for (let project = 0; project < projects; project++) {
    const folder = path.join(root, `project${project}`);
    mkdirSync(folder, { recursive: true });
    writeFileSync(path.join(folder, 'check.h'), HEADER);
    for (let file = 0; file < 10; file++) {
      const units = Array.from({ length: 12 }, (_, index) =>
        unit(`smooth_${index < 2 ? 0 : project}_${file}_${index}`, index),
      );
      const text = `#include "check.h"\n${units.join('')}`;
      writeFileSync(path.join(folder, `file${file}.cu`), text);
      bytes += text.length;
    }
  }
  return bytes / 1e6;
}

export function auditCost(work: string): string {
  const tasks = [PROJECTS, 10 * PROJECTS].map((projects) => {
    const cwd = path.join(work, `repository${projects}`);
    const size = writeRepository(cwd, projects);
    const task = {
      name: `${size.toFixed(1)} MB in ${11 * projects} files`,
      size,
      megabytes: 0,
      run: () => {
        task.megabytes = Math.max(
          task.megabytes,
          runMeasured(cwd, ['audit', '--baseline', 'known.json', '--update-baseline']),
        );
      },
    };
    return task;
  });
  const seconds = timeInTurn(tasks, ROUNDS).map(({ samples }) => median(samples) / 1000);
  const verdict = (isMet: boolean) => (isMet ? 'met' : 'MISSED');
  const lines = tasks.map(({ name, size, megabytes }, index) => {
    const speed = size / (seconds[index] ?? NaN);
    return `  ${name.padEnd(26)}${speed.toFixed(1)} MB/s  ${megabytes.toFixed(0)} MB  target 1 MB/s and 500 MB ${verdict(speed >= 1 && megabytes < 500)}`;
  });
  const growth = (seconds[1] ?? NaN) / (seconds[0] ?? NaN);
  return [
    'cuguard audit',
    ...lines,
    `  ten times the size takes ${growth.toFixed(1)}x the time  target 10x ${verdict(growth <= 10)}`,
  ].join('\n');
}
