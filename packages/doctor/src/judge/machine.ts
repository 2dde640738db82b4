// Chooses between the answers of the driver's library, nvidia-smi and the kernel module.
import type { Facts, Gpu } from '../facts.ts';

/** Statuses of cuInit. */
export const Status = { fine: 0, stub: 34, noDevice: 100, notReady: 802, mismatch: 803, compat: 804, unknown: 999 };

export interface Machine {
  release?: string;
  /** The newest CUDA that the driver supports. */
  cudaVersion?: string;
  /** Undefined if nothing could list them. */
  gpus?: Gpu[];
  gpusFrom?: 'driver' | 'nvidia-smi';
  /** CUDA_VISIBLE_DEVICES hides all of them. */
  areHidden: boolean;
}

/** CUDA reads the list up to its first entry that names no GPU. This claims nothing about an entry that is a UUID. */
function namesNoGpu(visible: string | undefined, total: number): boolean {
  const first = visible?.split(',')[0]?.trim();
  if (first === undefined) return false;
  return /^[-+]?\d/.test(first) ? parseInt(first, 10) < 0 || parseInt(first, 10) >= total : !/^(GPU|MIG)-/.test(first);
}

function gpusOf({ driver, environment }: Facts): Pick<Machine, 'gpus' | 'gpusFrom' | 'areHidden'> {
  const { answer, hiddenGpus, smi } = driver;
  if (hiddenGpus) return { gpus: hiddenGpus, gpusFrom: 'driver', areHidden: true };
  if (answer?.gpus?.length) return { gpus: answer.gpus, gpusFrom: 'driver', areHidden: false };
  if (smi?.gpus?.length) {
    const areHidden = !answer && namesNoGpu(environment.CUDA_VISIBLE_DEVICES, smi.gpus.length);
    return { gpus: smi.gpus, gpusFrom: 'nvidia-smi', areHidden };
  }
  if (answer?.gpus || answer?.status === Status.noDevice) return { gpus: [], gpusFrom: 'driver', areHidden: false };
  return { gpus: smi?.gpus, gpusFrom: smi?.gpus && 'nvidia-smi', areHidden: false };
}

export function machineOf(facts: Facts): Machine {
  const { answer, smi, moduleRelease } = facts.driver;
  return {
    release: smi?.release ?? moduleRelease,
    cudaVersion: answer?.status === Status.stub ? undefined : (answer?.cudaVersion ?? smi?.cudaVersion),
    ...gpusOf(facts),
  };
}
