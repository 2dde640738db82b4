// Reads the launches and calls that the preloaded library saw fail.
import { count } from '@cuguard/core';
import { stemOf } from '../dump/names.ts';
import { isLookupWithoutLaunch } from '../host/own-code.ts';
import { Places, type SavedCall } from '../host/places.ts';
import { type Status, isCuda, loadStatuses } from '../status/table.ts';
import { type Limits, type Request, brokenLimit } from './broken-limit.ts';
import type { FailedCall } from './format.ts';
import { jsonLinesOf } from './record.ts';

/** A line of a process's file, as packages/preload/native/failures.c writes it. */
interface Saved extends SavedCall {
  count: number;
  status: number;
  call: string;
  process: FailedCall['processes'][number];
  reason: string | null;
  /** The first three, in decimal. */
  arguments: [string, string, string];
  shape: Request | null;
  limits: Limits;
}

const INVALID_VALUE = 1;
const NO_CODE_FOR_GPU = 209;

/** cuMemcpyHtoD_v2_ptds gives cuMemcpyHtoD. */
const documentedName = (symbol: string) => symbol.replace(/_.*/, '');

function argumentsOf({ call, arguments: [first, second, third] }: Saved): string | null {
  const address = (value: string) => `0x${BigInt(value).toString(16)}`;
  const name = documentedName(call).replace(/Async$/, '');
  if (/^cuMemcpy(?:HtoD|DtoH|DtoD)?$/.test(name))
    return `${count(Number(third), 'byte')} from ${address(second)} to ${address(first)}`;
  const bits = /^cuMemsetD(8|16|32)$/.exec(name)?.[1];
  if (bits) return `${count((Number(third) * Number(bits)) / 8, 'byte')} at ${address(first)}`;
  return name.startsWith('cuMemFree') ? address(first) : null;
}

function causeOf({ status, shape, limits, reason }: Saved): string | null {
  if (status === NO_CODE_FOR_GPU && limits.major !== undefined)
    return `the kernel was not built for this GPU, which is sm_${limits.major}${limits.minor}`;
  return (shape && brokenLimit(shape, limits)) ?? reason;
}

function adviceFor({ call, status }: Saved, statuses: Status[]): string | null {
  if (status !== INVALID_VALUE || /Launch/.test(call)) return statuses.find(({ advice }) => advice)?.advice ?? null;
  return /Memcpy|Memset/.test(call)
    ? 'Look for a size beyond the end of a buffer, a freed or null pointer, or a pointer to the wrong kind of memory.'
    : 'Look for a pointer that was freed already, that came from another allocator, or that points inside a buffer.';
}

function namesFor({ call, kernel }: Pick<FailedCall, 'call' | 'kernel'>, statuses: Status[]): string[] {
  const ofKernel = kernel === null ? [] : [kernel, kernel.replace(/<.*/s, ''), stemOf(kernel)];
  return [call, ...ofKernel, ...statuses.map(({ name }) => name)];
}

export interface FailureOptions {
  /** The processes that are reported for a fault. */
  faulted: number[];
  /** Names of statuses, calls and kernels. */
  tolerated: string[];
}

/** Failures that are alike and come from the same lines are counted together, over all the files. */
export async function examineFailures(files: string[], { faulted, tolerated }: FailureOptions): Promise<FailedCall[]> {
  const table = await loadStatuses();
  const statusesOf = (code: number) => table.numbered(code).filter((status) => isCuda(status) && !status.retired);
  const isEcho = ({ status, process }: Saved) =>
    faulted.includes(process.pid) && statusesOf(status).some(({ fatal }) => fatal);
  const saved = (files.flatMap(jsonLinesOf) as Saved[]).filter((each) => each.count > 0 && !isEcho(each));
  const places = new Places(saved);
  const groups = new Map<string, FailedCall>();
  for (const each of saved) {
    const statuses = statusesOf(each.status);
    const [call, kernel] = [documentedName(each.call), each.kernel && places.kernelName(each.kernel)];
    const place = places.placeOf(each);
    if (call === 'cuLibraryGetKernel' && isLookupWithoutLaunch(place.stack)) continue;
    const key = JSON.stringify([
      call,
      each.status,
      kernel,
      place.file,
      place.line,
      place.stack.filter(({ own }) => own),
    ]);
    const group = groups.get(key) ?? {
      call,
      status: statuses.find(({ library }) => library.name === 'driver')?.name ?? 'an unknown status',
      code: each.status,
      count: 0,
      tolerated: namesFor({ call, kernel }, statuses).some((name) => tolerated.includes(name)),
      kernel,
      cause: causeOf(each),
      advice: adviceFor(each, statuses),
      grid_shape: each.shape?.grid ?? null,
      block_shape: each.shape?.block ?? null,
      shared_bytes: each.shape?.shared_bytes ?? null,
      arguments: argumentsOf(each),
      place,
      processes: [],
    };
    const { pid, host, rank } = each.process;
    group.count += each.count;
    if (!group.processes.some((known) => known.pid === pid)) group.processes.push({ pid, host, rank });
    groups.set(key, group);
  }
  return [...groups.values()];
}
