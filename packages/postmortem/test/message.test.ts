import path from 'node:path';
import { scratch } from '@cuguard/tools/testing';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ask, paste, textOf } from './support.ts';

test.for([
  ['CUDA error 700', 'cudaErrorIllegalAddress'],
  ['CUDA error: 2', 'cudaErrorMemoryAllocation'],
  ['code=700', 'cudaErrorIllegalAddress'],
  ['step 12 failed, code=719', 'cudaErrorLaunchFailure'],
  ['cudaMalloc failed with error 2', 'cudaErrorMemoryAllocation'],
  ['cuLaunchKernel returned 701', 'cudaErrorLaunchOutOfResources'],
  ['cuBLAS error 13 at gemm.cu:700', 'CUBLAS_STATUS_EXECUTION_FAILED'],
  ['CUDA error at a.cu:9 code=13 "cublasSgemm(h)"', 'CUBLAS_STATUS_EXECUTION_FAILED'],
  ['CUDA error at a.cu:9 code=13(CUBLAS_STATUS_EXECUTION_FAILED)', 'CUBLAS_STATUS_EXECUTION_FAILED'],
  ['NCCL WARN Cuda failure 1', 'cudaErrorInvalidValue'],
  ['cuda runtime error (4) : unspecified launch failure at copy.c:20', 'cudaErrorLaunchFailure'],
  ['torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB', 'cudaErrorMemoryAllocation'],
  ['CUDADriverError: CUDA_ERROR_OUT_OF_MEMORY: out of memory', 'CUDA_ERROR_OUT_OF_MEMORY'],
  ['CUDA_ERROR_INVALID_SOURCE: device kernel image is invalid', 'CUDA_ERROR_INVALID_SOURCE'],
  ['no kernel image\r\n   is available', 'cudaErrorNoKernelImageForDevice'],
  ['\x1b[31mCUDA error:\x1b[0m \x1b[1mmisaligned address\x1b[0m', 'cudaErrorMisalignedAddress'],
  ['NCCL error in: Utils.cpp:219, invalid usage, NCCL version 2.18.1', 'ncclInvalidUsage'],
  ['Failed to initialize NVML: Driver/library version mismatch', 'NVML_ERROR_LIB_RM_VERSION_MISMATCH'],
  ['CUDA error 700, see run.log', 'cudaErrorIllegalAddress'],
])('%j is %s, and nothing else', async ([message, name]) => {
  for (const text of [await textOf(message), await textOf(...message.split(' ')), (await paste(message)).text]) {
    expect(text.split(' ')[0]).toBe(name);
    expect(text).not.toContain('Also mentioned');
  }
});

test.for([
  'Out of memory: Killed process 700 (python)',
  'fatal: out of memory, malloc failed',
  'Illegal instruction (core dumped)',
  'a.cu:3:9: runtime error: load of misaligned address 0x7f01',
  "a.cu:1:10: fatal error: 'cuda_runtime.h' file not found",
  'CUDA setup: open(/dev/nvidia0): Operation not permitted',
  '/usr/local/cuda/bin/tool: invalid argument',
  'tensor on cuda:0: invalid argument',
  'make: *** [Makefile:3: cuda] Error 2',
  'CUDA test failed with exit code 1',
  'CUDA job exited with status 2',
  'CUDA worker exitcode: 1',
  'request failed with status code=500',
  'HTTP error 700',
  'starting\nCUDA self-test result: 1',
  'CUDA error: 12.4 is required',
  'NCCL error: invalid argument',
  'HIP error: device-side assert triggered',
  'cudaMalloc returned cudaSuccess, CUDA error 0',
])('%j is not taken for a CUDA status', async (message) => {
  await expect(paste(message)).rejects.toThrow('found no CUDA status in standard input');
});

test("words that could be anyone's get a hint, and a bare number a caveat", async () => {
  await expect(paste('one\nfatal: out of memory')).rejects.toThrow(/line 2 .* could be cudaErrorMemoryAllocation, but/);
  expect(await textOf('CUDA error 700')).toContain('This holds if it came from the CUDA runtime');
});

test('a fatal status leads, wherever it stands in the logs', async () => {
  const folder = scratch({
    'rank 0.log': 'poll: cudaErrorNotReady\nCUDA error: CUBLAS_STATUS_EXECUTION_FAILED\n'.repeat(3),
    'rank 1.log': '10%\r20%\r\nncclRemoteError\r\nCUDA error: device-side assert triggered\r\nCUDA_ERROR_LAUNCH_FAILED',
  });
  const logs = ['rank 0.log', 'rank 1.log'].map((name) => path.join(folder, name));
  const text = await textOf(...logs);
  expect(text.match(/\w+(?= \(\d+\), from)/g)).toEqual([
    'cudaErrorAssert',
    'CUDA_ERROR_LAUNCH_FAILED',
    'CUBLAS_STATUS_EXECUTION_FAILED',
    'ncclRemoteError',
    'cudaErrorNotReady',
  ]);
  expect(text).toContain(`description on line 3 of ${logs[1]}`);
  expect(await textOf(logs[0])).toMatch(/^CUBLAS_STATUS_EXECUTION_FAILED/);
});

test('a text report that names its launch needs no trace', async () => {
  const lines = [
    'cuguard: out-of-bounds access in kernel scale',
    '  index 1000, size 1000',
    '  at        src/scale.cu:14, block (3,0,0), thread (232,0,0)',
    '  launched  src/main.cu:31, grid 4, block 256, device 0 (confirmed)',
    '  noticed   src/main.cu:33, cudaStreamSynchronize returned cudaErrorLaunchFailure (719)',
  ];
  const { text } = await paste(lines.map((line) => `[1,0]<stderr>:${line}`).join('\n'));
  expect(text).toMatch(/^cudaErrorLaunchFailure \(719\)/);
  expect(text).toContain(['out-of-bounds access in kernel scale', ...lines.slice(1, 4)].join('\n'));
  expect(text).not.toContain('run with CUGUARD_TRACE');
  expect((await paste(lines.slice(0, 3).join('\n'))).text).toMatch(/^A guard .* in kernel scale\n {2}index 1000/);
});

test.for([
  [
    'out-of-bounds access in kernel blur',
    'column index 2, count 4, size 5',
    'returned cudaErrorLaunchFailure (719)',
    'loses',
  ],
  [
    'failed requirement in kernel blur',
    'n is -7',
    'by cuguard as cudaErrorInvalidValue (1)\n  The kernel went on',
    'still usable',
  ],
  [
    'invalid view in host function main',
    'byte 12 is not a multiple of 8',
    'as cudaErrorInvalidValue (1)',
    'still usable',
  ],
])(
  'the report of a guard keeps its numbers, and says what became of the context: %s',
  async ([headline, details, end, outcome]) => {
    const { text } = await paste(`cuguard: ${headline}\n  ${details}\n  at        a.cu:3\n  noticed   a.cu:9, ${end}`);
    expect(text).toContain(`${headline}\n  ${details}\n  at        a.cu:3\n`);
    expect(text).toContain(outcome);
    expect(text).not.toContain('cudaErrorInvalidValue');
  },
);

test("a guard's assertion is explained by itself, and gives way to the full report", async () => {
  const line =
    '[1,0]<stderr>:src/a.cu:12: scale: block: [1,0,0], thread: [3,0,0] Assertion `cuguard: out-of-bounds access: index 4, size 4` failed.';
  const notes = 'out-of-bounds access\n  index 4, size 4\n  at        src/a.cu:12, block (1,0,0), thread (3,0,0)\n';
  expect((await paste(line)).text).toContain(notes);
  expect((await paste(`${line}\nCUDA error: cudaErrorAssert`)).text).toContain(notes);
  const report = 'cuguard: out-of-bounds access in kernel scale\n  index 4, size 4';
  expect((await paste(`${line}\n${report}`)).text).toContain('out-of-bounds access in kernel scale');
});

test('any text is explained or refused, and never crashes', async () => {
  const pieces = ['CUDA error', ' ', ': ', '700', 'code=', '\n', 'out of memory', 'cudaError', '{', '\x1b[', '/', '\0'];
  const word = fc.array(fc.oneof(fc.constantFrom(...pieces), fc.string({ unit: 'binary' }))).map((all) => all.join(''));
  const property = fc.asyncProperty(word, async (text) => {
    const outcome = await ask(`x${text}`).catch((error) => error);
    if (outcome instanceof Error) expect(outcome.name).toBe('InputError');
    expect(outcome.text ?? outcome.message).not.toMatch(/(?![\t\n])\p{Cc}/u);
  });
  await fc.assert(property, { seed: 1, numRuns: 60 });
});

test.for(['a', ' ', 'cuda ', 'code=', '\x1b]', '\x1b[1;', 'launched  ', 'CUDA error 700 '])(
  'a line of 256 KiB of %j is searched in good time',
  { timeout: 20_000 },
  async (piece) => {
    const { text } = await paste(`${piece.repeat(2 ** 18 / piece.length)}\n\nfailed with cudaErrorIllegalAddress`);
    expect(text).toMatch(/^cudaErrorIllegalAddress/);
  },
);
