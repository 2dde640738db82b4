import path from 'node:path';
import { scratch, succeed } from '@cuguard/tools/testing';
import { describe, expect, test } from 'vitest';
import { findToolkit, readCatalog } from '../src/index.ts';

describe('the installed toolkit', async () => {
  const { runtimeStatuses: statuses, toolkitVersion } = await readCatalog(findToolkit());

  // -Wswitch proves that no enumerator is missing, and the runtime itself confirms each name.
  test('gives exactly the statuses that the compiler and the runtime know', () => {
    const source = `#include <cuda_runtime_api.h>
      #include <cstdio>
      void cover(cudaError_t status) { switch (status) { ${statuses.map(({ name }) => `case ${name}:`).join(' ')} break; } }
      ${statuses.map(({ name, code }) => `static_assert(${name} == ${code});`).join('\n')}
      int main() { std::printf("%d.%d %s", CUDART_VERSION / 1000, CUDART_VERSION % 1000 / 10, cudaGetErrorName(cudaError_t(700))); }`;
    const cwd = scratch({ 'main.cpp': source });
    succeed('nvcc', ['-std=c++17', '-Xcompiler=-Werror=switch', 'main.cpp'], { cwd });
    const illegalAddress = statuses.find(({ code }) => code === 700).name;
    expect(succeed(path.join(cwd, 'a.out'), []).stdout).toBe(`${toolkitVersion} ${illegalAddress}`);
  });

  test('marks as fatal the statuses that lose the context, and no others', () => {
    const fatal = [214, 220, 226, 700, 702, 710, 714, 715, 716, 717, 718, 719, 721, 810, 911];
    const codes = statuses.map(({ code }) => code);
    expect(statuses.filter((status) => status.fatal).map(({ code }) => code)).toEqual(
      fatal.filter((code) => codes.includes(code)),
    );
  });

  test('has advice for every fatal status', () => {
    expect(statuses.filter(({ fatal, advice }) => fatal && !advice)).toEqual([]);
  });
});

describe('another toolkit', () => {
  const toolkitWith = (header) =>
    findToolkit(
      scratch({
        'bin/nvcc': '#!/bin/sh\nexec gcc -E -P -C -dD -x c "$(dirname "$0")/../header.h"\n',
        'header.h': header,
      }),
    );

  test('gives its own statuses, even ones that cuguard has never heard of', async () => {
    const header = `#define CUDART_VERSION 14020
      enum cudaError {
        /** Afterwards the process has to be
          * relaunched. */
        cudaErrorFromTheFuture = 1234,
      #if CUDART_VERSION < 14000
        cudaErrorRemoved = 5,
      #endif
        cudaErrorNotReady = 600, cudaErrorAlias = cudaErrorNotReady };`;
    expect(await readCatalog(toolkitWith(header))).toEqual({
      toolkitVersion: '14.2',
      runtimeStatuses: [
        { name: 'cudaErrorNotReady', code: 600, fatal: false, advice: expect.stringContaining('CUGUARD_CHECK_ALLOW') },
        { name: 'cudaErrorFromTheFuture', code: 1234, fatal: true, advice: undefined },
      ],
    });
  });

  test.for([
    ['#define CUDART_VERSION 11080\nenum cudaError { cudaSuccess };', 'CUDA 11.8, and cuguard needs 12.0'],
    ['#define CUDART_VERSION 13000', 'does not define CUDART_VERSION and enum cudaError'],
    ['#include <missing_part.h>', 'missing_part.h'],
  ])('is refused with the cause: %s', async ([header, message]) => {
    await expect(readCatalog(toolkitWith(header))).rejects.toThrow(message);
  });
});
