import { scratch, succeed, toolkits } from '@cuguard/tools/testing';
import { describe, expect, test } from 'vitest';
import { loadCatalog } from '../src/index.ts';

const { libraries } = await loadCatalog();
const libraryNamed = (wanted) => libraries.find(({ name }) => name === wanted);

describe('the snapshot', () => {
  // -Wswitch proves that no enumerator is missing, and the assertions that none is invented or has another number.
  test.for(toolkits().map((each) => [each.release, each]))('has exactly the statuses of CUDA %s', ([, toolkit]) => {
    const parts = toolkit.inSnapshot
      .filter(({ statusesOf }) => !statusesOf)
      .map(({ name, headers, statusType, version, notAStatus }) => {
        const each = (write) =>
          libraryNamed(name)
            .statuses.map(
              (status) =>
                `#if ${version} >= ${status.since ?? 0} && ${version} < ${status.before ?? 1e9}\n${write(status)}\n#endif\n`,
            )
            .join('');
        return `#include <${headers[0]}>
          void cover(${statusType} status) { switch (status) {
          ${each((status) => `case ${status.name}: static_assert(${status.name} == ${status.code});`)}
          ${notAStatus ? `case ${notAStatus}:` : ''} break; } }\n`;
      });
    const flags = ['-std=c++17', '-fsyntax-only', '-Werror=switch', '-isystem', toolkit.include, '-xc++', '-'];
    expect(succeed('g++', flags, { input: parts.join('') }).stderr).not.toContain('error');
  });

  test.for(['runtime', 'driver'])(
    'marks as fatal the statuses of the %s that lose the context, and no others',
    (name) => {
      const fatal = libraryNamed(name).statuses.filter((status) => status.fatal);
      expect(fatal.map(({ code }) => code)).toEqual([
        214, 220, 226, 700, 702, 710, 714, 715, 716, 717, 718, 719, 721, 810, 911,
      ]);
    },
  );

  test.for(['runtime', 'driver'])('has one line of advice for every failure of the %s', (name) => {
    const failures = libraryNamed(name).statuses.filter(({ code }) => code !== 0);
    expect(failures.length).toBeGreaterThan(95);
    expect(failures.filter(({ advice }) => !/^[^\n]{20,200}\.$/.test(advice ?? ''))).toEqual([]);
  });

  test("advice names only functions that exist, and never sends the driver's users to the runtime", () => {
    const known = new Set(
      libraries.flatMap(({ functions, statuses }) => [...functions, ...statuses]).map(({ name }) => name),
    );
    const mentioned = (library, pattern) => library.statuses.flatMap(({ advice }) => advice?.match(pattern) ?? []);
    expect(mentioned(libraryNamed('driver'), /\bcuda[A-Z]\w+/g)).toEqual([]);
    const calls = libraries.flatMap((library) => mentioned(library, /\b(cu|cuda|nvml|nvrtc|nccl)[A-Z]\w+/g));
    const constants = /^cuda(Limit|MemcpyDefault|ArraySurface|CreateChannelDesc)/; // and one that returns no status
    expect(calls.filter((name) => !known.has(name) && !constants.test(name))).toEqual([]);
  });
});

describe('another toolkit', () => {
  const read = async (header, names = ['runtime']) => {
    const toolkit = scratch({
      'include/cuda_runtime_api.h': `#pragma once\n${header}`,
      'include/cuda_runtime.h': '#include <cuda_runtime_api.h>',
    });
    return loadCatalog({ toolkit, libraries: names ?? undefined });
  };
  const future = `#define CUDART_VERSION 14020
    typedef enum cudaError {
      /** Afterwards the process has to be
        * relaunched. */
      cudaErrorFromTheFuture = 1234,
    #if CUDART_VERSION < 14000
      cudaErrorRemoved = 5,
    #endif
      cudaErrorNotReady = 600, cudaErrorAlias = cudaErrorNotReady } cudaError_t;
    #define cudaWarp cudaWarp_v7
    extern "C" __attribute__((deprecated("soon"))) cudaError_t cudaWarp(const float* const rows[], int, int speed = 9);
    extern "C" const char* cudaDescribe(cudaError_t status);`;

  test('gives its own statuses and functions, even ones that cuguard has never heard of', async () => {
    const [{ statuses, functions }] = (await read(future)).libraries;
    expect(statuses).toEqual([
      { name: 'cudaErrorNotReady', code: 600, advice: expect.stringContaining('CUGUARD_CHECK_ALLOW') },
      { name: 'cudaErrorFromTheFuture', code: 1234, fatal: true, advice: undefined },
    ]);
    const parameters = [
      { type: 'const float* const @[]', name: 'rows' },
      { type: 'int @', name: '' },
      { type: 'int @', name: 'speed', defaultValue: '9' },
    ];
    expect(functions).toEqual([{ name: 'cudaWarp', parameters, deprecatedSince: 0 }]);
  });

  test('must have a library that was asked for, while the snapshot stands in for one that was not', async () => {
    await expect(read(future, ['cufft'])).rejects.toThrow('has no cufft.h');
    const headers = 'typedef enum { ncclSuccess } ncclResult_t;\n#define NCCL_VERSION_CODE 30000\n';
    const toolkit = scratch({
      'include/cuda_runtime_api.h': `#pragma once\n${future}`,
      'include/cuda_runtime.h': '#include <cuda_runtime_api.h>',
      'include/nccl.h': headers,
      'include/cudnn.h': `${headers.replaceAll('ncclResult_t', 'cudnnStatus_t').replace('NCCL_VERSION_CODE', 'CUDNN_VERSION')}`,
    });
    const catalog = await loadCatalog({ toolkit });
    expect(catalog.notInToolkit).toContain('cuFFT');
    expect(catalog.libraries.find(({ name }) => name === 'cufft').functions).toEqual(libraryNamed('cufft').functions);
    expect(catalog.libraries.find(({ name }) => name === 'nccl').functions).toEqual([]);
  });

  test.for([
    ['#define CUDART_VERSION 11080\nenum cudaError { cudaSuccess };', 'CUDA 11.8, and cuguard needs CUDA 12.0'],
    ['#define CUDART_VERSION 13000', 'do not define enum cudaError'],
    ['#include <missing_part.h>', 'missing_part.h'],
  ])('is refused with the cause: %s', async ([header, message]) => {
    await expect(read(header)).rejects.toThrow(message);
  });
});
