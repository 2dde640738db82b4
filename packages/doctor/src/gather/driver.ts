import { existsSync } from 'node:fs';
import path from 'node:path';
import { DRIVER_FILES } from '@cuguard/catalog';
import type { Driver } from '../facts.ts';
import type { Ask } from './ask.ts';
import { textOf } from './files.ts';
import { buildProbe } from './probe.ts';
import { askSmi, askSmiForCudaVersion } from './smi.ts';
import type { Surroundings } from './surroundings.ts';

type LibraryFacts = Pick<Driver, 'answer' | 'whyNotAsked' | 'hiddenGpus'>;

async function askLibrary(ask: Ask, folder: string | undefined, library: string): Promise<LibraryFacts> {
  const probe = await buildProbe(ask, folder, library);
  const answer = await probe();
  if (typeof answer === 'string') return { whyNotAsked: answer };
  const gaveNone = answer.status !== undefined && !answer.failure && !answer.gpus?.length;
  if (!gaveNone || process.env.CUDA_VISIBLE_DEVICES === undefined) return { answer };
  // The variable is blamed only if the driver does better without it.
  const without = await probe({ CUDA_VISIBLE_DEVICES: undefined });
  return { answer, hiddenGpus: typeof without !== 'string' && without.gpus?.length ? without.gpus : undefined };
}

export async function gatherDriver(ask: Ask, folder: string | undefined, within: Surroundings): Promise<Driver> {
  const [fromLibrary, smi] = await Promise.all([askLibrary(ask, folder, within.library), askSmi(ask)]);
  if (smi?.release && !fromLibrary.answer) smi.cudaVersion = await askSmiForCudaVersion(ask);
  // These are read last, because asking loads a kernel module that nothing has used since the machine started.
  const module = textOf(path.join(within.root, 'proc/driver/nvidia/version')) ?? '';
  return {
    ...fromLibrary,
    smi,
    moduleRelease: /^NVRM.*?\s(\d+\.\d+(?:\.\d+)*)(?:\s|$)/m.exec(module)?.[1],
    hasDeviceFiles: DRIVER_FILES.some((file) => existsSync(path.join(within.root, file))),
  };
}
