import { describe, expect, test } from 'vitest';
import { scratch } from '../../../tools/testing/index.ts';
import { NO_LIBRARY, RELEASE, driverFolder, examine, failsWith, nvcc, script, smi } from './support.ts';

const NO_SMI = { 'nvidia-smi': null };
const SMI_MISMATCH = { 'nvidia-smi': failsWith('Failed to initialize NVML: Driver/library version mismatch') };
const SMI_NO_DEVICES = { 'nvidia-smi': failsWith('No devices were found') };
const library = (...where) => ({ LD_LIBRARY_PATH: driverFolder(...where) });

test('a healthy machine has no findings, and its facts come from the driver', async () => {
  const report = await examine({ gpus: '90 86:0:3' });
  expect(report).toMatchObject({
    format: 'cuguard-doctor',
    version: 1,
    driver: { release: RELEASE, cuda_version: '13.0', init_status: 0, library: expect.stringContaining(RELEASE) },
    gpus_from: 'driver',
    gpus: [
      { index: 0, name: 'Stand-in 90', compute_capability: '9.0', memory_bytes: 90 * 2 ** 30, watchdog: false },
      { index: 1, compute_capability: '8.6', compute_mode: 'exclusive' },
    ],
    toolkit: { version: '13.0.1' },
    cmake: { version: '3.24.0' },
    findings: [],
  });
  expect(report.text).toContain('0: Stand-in 90, compute capability 9.0, 90.0 GiB, no watchdog\n');
  expect(report.text).toMatch(/No problems found\.$/);
});

test.for([
  ['nothing installed', { within: NO_LIBRARY, module: null, programs: NO_SMI }, 'no-driver', /Install the NVIDIA/],
  ['a library with no module', { init: 100, module: null, programs: NO_SMI }, 'no-driver', /modprobe/],
  ['a module with no library', { within: NO_LIBRARY }, 'no-driver-library', /NVIDIA_DRIVER_CAPABILITIES/],
  [
    'a damaged library',
    { env: { LD_LIBRARY_PATH: scratch({ 'libcuda.so.1': 'text' }) } },
    'driver-library-broken',
    /libcuda\.so\.1: /,
  ],
  ['the stub', { init: 34, cuda: 11000, env: library('0', 'stubs') }, 'stub-driver', /stubs\/libcuda/],
  ['a mismatch, by status', { init: 803, module: '575.57.08' }, 'driver-mismatch', /580.*575.*reboot/],
  ['a mismatch, by release', { init: 999, env: library('575.57.08') }, 'driver-mismatch', /575.*580/],
  ['a mismatch, by nvidia-smi', { init: 999, programs: SMI_MISMATCH }, 'driver-mismatch', /reboot/],
  ['refused forward compatibility', { init: 804, env: library('590.1', 'compat') }, 'driver-mismatch', /cuda-compat/],
  ['no fabric manager', { init: 802, env: library('590.1', 'compat') }, 'driver-failed', /802.*fabricmanager/],
  ['another status', { init: 304 }, 'driver-failed', /cuguard explain 304/],
  ['a crash', { init: 'crash' }, 'driver-unresponsive', /SIGKILL/],
  ['no GPU', { gpus: '', programs: SMI_NO_DEVICES }, 'no-gpu', /offers no GPU\./],
  ['no GPU to hide', { gpus: '', env: { CUDA_VISIBLE_DEVICES: '' } }, 'no-gpu', /with or without/],
  ['an empty list', { env: { CUDA_VISIBLE_DEVICES: '' } }, 'gpus-hidden', /="" hides.*1 GPU\./],
  ['a GPU past the last', { gpus: '90 90', env: { CUDA_VISIBLE_DEVICES: '2' } }, 'gpus-hidden', /2 GPUs/],
  ['an older major', { cuda: 12080 }, 'driver-too-old', /12\.8.*13\.0.*a CUDA 12 toolkit/],
  ['a prohibited GPU', { gpus: '90:0:2' }, 'compute-prohibited', /nvidia-smi -c DEFAULT/],
])('an error: %s', async ([, machine, id, words]) => {
  const { found, findings } = await examine(machine);
  expect(found).toEqual([`error ${id}`]);
  expect(`${findings[0].message} ${findings[0].remedy}`).toMatch(words);
});

test.for([
  ['an older minor', { cuda: 12090, programs: { nvcc: nvcc('12.10') } }, 'driver-older-than-toolkit', /PTX/],
  ['a watchdog', { gpus: '90 86:1' }, 'watchdog', /on GPU 1 \(Stand-in 86\)/],
  ['one prohibited GPU of two', { gpus: '90 90:0:2' }, 'compute-prohibited', /GPU 1/],
  ['only nvidia-smi is broken', { programs: SMI_MISMATCH }, 'program-failed', /nvidia-smi failed.*mismatch/],
])('a warning: %s', async ([, machine, id, words]) => {
  const { found, findings } = await examine(machine);
  expect(found).toEqual([`warning ${id}`]);
  expect(findings[0].message).toMatch(words);
});

test.for([
  ['a newer driver', { cuda: 13020, programs: { nvcc: nvcc('12.4') } }],
  ['forward compatibility that works', { module: '535.1.2', env: library(RELEASE, 'compat') }],
  ['no files of the driver, as in a sandbox', { module: null, programs: NO_SMI }],
  ['a watchdog on a hidden GPU', { gpus: '86:1 90', env: { CUDA_VISIBLE_DEVICES: '1' } }],
])('no finding: %s', async ([, machine]) => {
  expect((await examine(machine)).found).toEqual([]);
});

test('what the driver will not tell is not stated', async () => {
  const { gpus, text, driver } = await examine({ gpus: '90:-1', programs: NO_SMI });
  expect(gpus[0].watchdog).toBeNull();
  expect(text).toContain('watchdog unknown');
  expect(driver.release).toBe(RELEASE);
});

describe('without a compiler', () => {
  const withSmi = (text, more) => examine({ programs: { cc: null, 'nvidia-smi': text }, ...more });

  test('nvidia-smi gives the facts, and the report says what is left unchecked', async () => {
    expect(await withSmi(smi())).toMatchObject({
      driver: { release: RELEASE, cuda_version: '13.0', library: null, init_status: null },
      gpus_from: 'nvidia-smi',
      gpus: [
        { name: 'Listed, with a comma', compute_capability: '9.0', memory_bytes: 81559 * 2 ** 20, watchdog: null },
      ],
      found: ['warning driver-not-asked'],
    });
  });

  test('an old nvidia-smi, which has no compute_cap, still shows that the driver is too old', async () => {
    const old = script(`case "$1" in
      *compute_cap*) echo 'Field "compute_cap" is not a valid field to query.'; exit 2 ;;
      --query*) echo '0, 470.1.2, [N/A], Default, Old' ;;
      *) echo 'CUDA Version: 11.4' ;;
    esac`);
    expect(await withSmi(old)).toMatchObject({
      gpus: [{ name: 'Old', compute_capability: null, memory_bytes: null }],
      found: ['error driver-too-old', 'warning driver-not-asked'],
    });
  });

  test.for([
    ['no-driver', null, { module: null }],
    ['no-driver', failsWith('It could not reach the driver.'), { module: null }],
    ['driver-mismatch', SMI_MISMATCH['nvidia-smi'], {}],
    ['no-gpu', SMI_NO_DEVICES['nvidia-smi'], {}],
    ['gpus-hidden', smi(), { env: { CUDA_VISIBLE_DEVICES: '-1' } }],
    ['gpus-hidden', smi(), { env: { CUDA_VISIBLE_DEVICES: '1,0' } }],
    ['driver-not-asked', smi(), { env: { CUDA_VISIBLE_DEVICES: '0,1' } }],
    ['driver-not-asked', smi(), { env: { CUDA_VISIBLE_DEVICES: 'GPU-12ab' } }],
    ['driver-not-asked', null, {}],
  ])('%s, case %#', async ([id, text, more]) => {
    expect((await withSmi(text, more)).findings.map((finding) => finding.id)).toEqual([id]);
  });
});
