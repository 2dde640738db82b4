import { OLDEST_CUDA } from '@cuguard/catalog';
import type { Driver, Facts } from '../facts.ts';
import type { DriverProblem, Judged } from '../problems.ts';
import { isOlder, majorOf, releaseOf } from '../versions.ts';
import { type Machine, Status } from './machine.ts';

function isRunning({ hasDeviceFiles, smi }: Driver): boolean {
  return hasDeviceFiles || smi?.gpus !== undefined;
}

function mismatchIn({ answer, smi, moduleRelease }: Driver): DriverProblem | undefined {
  const { library, status } = answer ?? {};
  const libraryRelease = /\.so\.(\d{3,}(?:\.\d+)+)$/.exec(library ?? '')?.[1];
  const isCompat = status === Status.compat || /\/compat\//.test(library ?? '');
  // A forward-compatibility library is meant to differ from the module, so its number proves nothing.
  const differ = !isCompat && libraryRelease && moduleRelease && libraryRelease !== moduleRelease;
  const isProved = status === Status.mismatch || status === Status.compat || differ;
  if (!isProved && !smi?.failure?.reason.includes('version mismatch')) return undefined;
  return { id: 'driver-mismatch', library, moduleRelease, status, isCompat };
}

/** The one reason why a program would get no GPU. */
export function whyUnusable({ driver, environment }: Facts, machine: Machine): DriverProblem | undefined {
  const { answer, smi } = driver;
  const visible = environment.CUDA_VISIBLE_DEVICES;
  const absent = { id: 'no-driver', library: answer?.library, smiSaid: smi?.failure?.reason } as const;
  if (machine.areHidden) return { id: 'gpus-hidden', visible: visible ?? '', total: machine.gpus?.length ?? 0 };
  if (!answer) {
    if (machine.gpus) return machine.gpus.length === 0 ? { id: 'no-gpu', visible } : undefined;
    return mismatchIn(driver) ?? (isRunning(driver) || smi?.failure?.timedOut ? undefined : absent);
  }
  if (answer.isMissing) return isRunning(driver) ? { id: 'no-driver-library' } : absent;
  if (answer.loadError) return { id: 'driver-library-broken', loadError: answer.loadError };
  if (answer.failure || answer.status === undefined) {
    return { id: 'driver-unresponsive', reason: answer.failure?.reason ?? 'it ended the process' };
  }
  if (answer.status === Status.stub) return { id: 'stub-driver', library: answer.library };
  if (answer.status === Status.fine) {
    if (!answer.gpus) return { id: 'driver-unresponsive', reason: 'cuDeviceGetCount failed' };
    return answer.gpus.length === 0 ? { id: 'no-gpu', visible } : undefined;
  }
  const mismatch = mismatchIn(driver);
  if (mismatch) return mismatch;
  if (!isRunning(driver) && [Status.noDevice, Status.unknown].includes(answer.status)) return absent;
  return answer.status === Status.noDevice ? { id: 'no-gpu', visible } : { id: 'driver-failed', status: answer.status };
}

export function judgeDriverAge({ toolkit }: Facts, { cudaVersion: driver }: Machine): Judged<DriverProblem>[] {
  const needed = releaseOf(toolkit?.version ?? OLDEST_CUDA);
  if (!driver || !isOlder(driver, needed)) return [];
  return majorOf(driver) < majorOf(needed)
    ? [{ id: 'driver-too-old', severity: 'error', driver, needed, hasToolkit: toolkit?.version !== undefined }]
    : [{ id: 'driver-older-than-toolkit', severity: 'warning', driver, toolkit: needed }];
}

export function judgeGpus({ gpus = [] }: Machine): Judged<DriverProblem>[] {
  const problems: Judged<DriverProblem>[] = [];
  const prohibited = gpus.filter(({ computeMode }) => computeMode === 'prohibited');
  if (prohibited.length > 0) {
    const severity = prohibited.length === gpus.length ? 'error' : 'warning';
    problems.push({ id: 'compute-prohibited', severity, gpus: prohibited });
  }
  const watched = gpus.filter(({ watchdog }) => watchdog);
  if (watched.length > 0) problems.push({ id: 'watchdog', severity: 'warning', gpus: watched });
  return problems;
}
