import { expect, test } from 'vitest';
import { describeStatus } from '../src/status/describe.ts';
import { loadStatuses } from '../src/status/table.ts';
import { ask, textOf } from './support.ts';

const table = await loadStatuses();

test.for([
  'cudaErrorIllegalAddress',
  'CUDAERRORILLEGALADDRESS',
  "'cudaErrorIllegalAddress'",
  '700',
  '0x2bc',
  'error 700',
])('%s is fatal, and the call is not to blame', async (word) => {
  const text = await textOf(word);
  expect(text).toMatch(/^cudaErrorIllegalAddress \(700\), from the CUDA runtime\n/);
  const { advice } = table.named('cudaErrorIllegalAddress')[0];
  for (const part of [advice, 'The CUDA context is lost', 'usually innocent', 'CUGUARD_TRACE=marks']) {
    expect(text).toContain(part);
  }
  expect(text).toContain('CUDA_ERROR_ILLEGAL_ADDRESS');
});

test('every status of every library has a name that finds it, and a line of advice', () => {
  expect(new Set(table.all.map(({ library }) => library.name)).size).toBe(12); // cuBLASLt has those of cuBLAS
  for (const status of table.all) {
    expect(table.named(status.name.toLowerCase())).toContain(status);
    const text = describeStatus(status, table);
    expect(text.split('\n')[1]).toMatch(/^ {2}\S.{15,}\.$/);
    expect(text.includes('CUGUARD_TRACE'), status.name).toBe(status.fatal || /CUGUARD_TRACE/.test(status.advice ?? ''));
  }
});

test('a status without advice is put into words, with where to look', () => {
  const status = { ...table.named('CUFFT_UNALIGNED_DATA')[0], advice: undefined };
  expect(describeStatus(status, table)).toMatch(/"unaligned data".*cufftResult.*manual of cuFFT/);
});

test("a number is the runtime's first, then the other libraries'", async () => {
  const text = await textOf('2');
  expect(text).toMatch(/^cudaErrorMemoryAllocation \(2\)/);
  expect(text).toContain('does not mean that the CUDA context is lost');
  expect(text).toMatch(/Other libraries use 2 too:[^]*CUFFT_ALLOC_FAILED[^]*ncclSystemError/);
  expect(await textOf('916')).toMatch(/^CUDA_ERROR_KEY_ROTATION \(916\), from the CUDA driver/);
  expect(await textOf('5000')).toMatch(/^CUDNN_STATUS_EXECUTION_FAILED[^]*runtime and driver have no status 5000/);
  expect(await textOf('11')).toMatch(
    /^The CUDA runtime and driver have no status 11.*\n {2}CUBLAS_STATUS_MAPPING_ERROR/,
  );
  expect(await textOf('0')).toMatch(/^cudaSuccess \(0\).*\n {2}The call succeeded/);
  expect(await textOf('700', '719')).toMatch(/^cudaErrorIllegalAddress[^]*\ncudaErrorLaunchFailure/);
});

test('a renumbered status has both numbers, and a shared one both libraries', async () => {
  expect(await textOf('cudnn_status_bad_param')).toMatch(
    /^CUDNN_STATUS_BAD_PARAM \(2000\)[^]*Older versions number it 3\./,
  );
  expect(await textOf('CUBLAS_STATUS_NOT_SUPPORTED')).toContain('from cuBLAS and cuBLASLt');
});

test.for([
  ['cudaErrorIlegalAdress', 'Did you mean cudaErrorIllegalAddress'],
  ['CUBLAS_STATUS_EXECUTON_FAILED', 'Did you mean CUBLAS_STATUS_EXECUTION_FAILED?'],
  ['misaligned', 'cudaErrorMisalignedAddress'],
  ['it returned cudaErrorLaunchFailur', 'cudaErrorLaunchFailure'],
  ['bananas', 'bananas is no status'],
  ['123456', 'the number 123456'],
  ['-1', 'the number -1'],
  ['', 'the text is empty'],
])('%j is refused', async ([word, message]) => {
  await expect(ask(word)).rejects.toMatchObject({ name: 'InputError', message: expect.stringContaining(message) });
});
