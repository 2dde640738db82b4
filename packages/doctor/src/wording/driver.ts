import { count } from '@cuguard/core';
import { Status } from '../judge/machine.ts';
import type { DriverProblem } from '../problems.ts';
import { majorOf } from '../versions.ts';
import { type Wording, joined, nameGpus, sentence } from './phrases.ts';

const READ_THE_LOG = "Look for NVRM and Xid lines in the kernel's log (`dmesg`).";
const IN_A_CONTAINER = 'In a container, start it with access to the GPUs, such as `docker run --gpus all`.';

const INIT_REMEDIES = {
  [Status.notReady]: 'On a machine with NVSwitch, start nvidia-fabricmanager, of the same release as the driver.',
  [Status.unknown]: `Check that the nvidia_uvm module is loaded and /dev/nvidia-uvm can be opened. ${READ_THE_LOG}`,
};

export const DRIVER_WORDING: Wording<DriverProblem> = {
  'no-driver': ({ library, smiSaid }) => [
    joined(
      ' ',
      library ? `No NVIDIA driver is running, although ${library} is installed.` : 'No NVIDIA driver is running.',
      smiSaid && sentence(`nvidia-smi failed: ${smiSaid}`),
    ),
    (library ?? smiSaid)
      ? `Load the kernel module with \`modprobe nvidia\`. If that fails, reinstall the driver for this kernel. ${IN_A_CONTAINER}`
      : `Install the NVIDIA driver. ${IN_A_CONTAINER} With no GPU, \`cuguard cc\` builds kernels for the CPU.`,
  ],
  'no-driver-library': () => [
    "The loader finds no libcuda.so.1, although a GPU driver's device files or nvidia-smi are there.",
    "Install the driver's compute libraries, then run `ldconfig`. In a container, add `compute` to NVIDIA_DRIVER_CAPABILITIES.",
  ],
  'driver-library-broken': ({ loadError }) => [
    sentence(`The driver's library does not load: ${loadError}`),
    'Take a stray libcuda.so.1 off LD_LIBRARY_PATH, or else reinstall the driver.',
  ],
  'stub-driver': ({ library = 'libcuda.so.1' }) => [
    `${library} is the toolkit's stub, and is loaded in place of the driver: cuInit returned ${Status.stub}.`,
    'The stub is only for linking. Take its folder off LD_LIBRARY_PATH and out of ld.so.conf, and remove any link to it that is named libcuda.so.1.',
  ],
  'driver-mismatch': ({ library, moduleRelease, status, isCompat }) => [
    joined(
      ' ',
      "The driver's library does not match its kernel module.",
      library && `The library is ${library}.`,
      moduleRelease && `The module is ${moduleRelease}.`,
      status === undefined ? 'nvidia-smi reports the mismatch.' : `cuInit returned ${status}.`,
    ),
    isCompat
      ? "Take the forward-compatibility libraries (cuda-compat) off the library path, so that the driver's own are used."
      : 'If the driver was just updated, reboot. Otherwise, take other copies of libcuda.so.1 off the library path.',
  ],
  'driver-unresponsive': ({ reason }) => [
    sentence(`A program that only asks the driver for its GPUs did not get them: ${reason}`),
    `${READ_THE_LOG} A driver that is only slow to start is helped by nvidia-persistenced; a stuck one needs a reboot.`,
  ],
  'driver-failed': ({ status }) => [
    `The driver does not start: cuInit returned ${status}.`,
    INIT_REMEDIES[status] ?? `Run \`cuguard explain ${status}\`. ${READ_THE_LOG}`,
  ],
  'driver-not-asked': ({ reason }) => [
    sentence(`Whether CUDA starts, and whether a GPU has a watchdog, was not checked: ${reason}`),
    'Install gcc or clang, and have TMPDIR name a folder in which programs can be written and run.',
  ],
  'driver-too-old': ({ driver, needed, hasToolkit }) => [
    hasToolkit
      ? `The driver supports CUDA ${driver}, so it cannot run what the toolkit, CUDA ${needed}, builds.`
      : `The driver supports CUDA ${driver}, and cuguard needs ${needed} or later.`,
    joined(
      ' ',
      `Update the driver to one for CUDA ${needed} or later.`,
      hasToolkit && `Or build with a CUDA ${majorOf(driver)} toolkit.`,
      'On a data-centre GPU, the cuda-compat package may also do.',
    ),
  ],
  'driver-older-than-toolkit': ({ driver, toolkit }) => [
    `The driver supports CUDA ${driver}, and the toolkit is ${toolkit}. Machine code will run, but the driver cannot compile this toolkit's PTX, and lacks its newer functions.`,
    `Build machine code for each GPU, or update the driver to one for CUDA ${toolkit} or later.`,
  ],
  'no-gpu': ({ visible }) => [
    `The driver offers no GPU${visible === undefined ? '' : ', with or without CUDA_VISIBLE_DEVICES'}.`,
    `Check that this user can open /dev/nvidia*, that the job or container was given a GPU, and that a GPU in MIG mode has an instance. ${READ_THE_LOG}`,
  ],
  'gpus-hidden': ({ visible, total }) => [
    `CUDA_VISIBLE_DEVICES="${visible}" hides every GPU. Without it, the driver has ${count(total, 'GPU')}.`,
    'Unset it, or list GPUs by number, from 0, or by UUID. Under a scheduler, ask for a GPU for the job.',
  ],
  'compute-prohibited': ({ gpus }) => [
    `The compute mode of ${nameGpus(gpus)} is "prohibited", so no program can use CUDA there.`,
    'As root, run `nvidia-smi -c DEFAULT`, with `-i` to choose the GPU.',
  ],
  watchdog: ({ gpus }) => [
    `A watchdog is active on ${nameGpus(gpus)}. It can end a kernel that runs for some seconds with cudaErrorLaunchTimeout, which loses the context.`,
    'Compute on a GPU that drives no display, or split long kernels. Under X, `Option "Interactive" "false"` turns the watchdog off.',
  ],
};
