// Joins a process's dump to its launches, and to the last report that was taken from it.
import { existsSync } from 'node:fs';
import { asCuguardError, readText } from '@cuguard/core';
import { readDump } from '../dump/read.ts';
import { buffersOf } from '../fence/buffers.ts';
import { LARGEST_REPORT_MEBIBYTES } from '../limits.ts';
import { parseReport } from '../report/parse.ts';
import { withAssertions } from './assertions.ts';
import type { DumpedProcess } from './format.ts';
import { launchesOf } from './launches.ts';
import { combine, ownLaunchesOf } from './own-launches.ts';
import { readRecord } from './record.ts';

function attempt<Result>(read: () => Result, otherwise: (cause: string) => unknown): Result | undefined {
  try {
    return read();
  } catch (error) {
    const known = asCuguardError(error);
    if (!known) throw error;
    otherwise(known.message);
    return undefined;
  }
}

export function examineProcess(
  pid: number,
  files: Record<'dump' | 'report' | 'launches', string>,
  warn: (warning: string) => void,
): DumpedProcess {
  let problem: string | null = null;
  const dump = attempt(
    () => readDump(files.dump, 'its dump'),
    (cause) => (problem = `${cause}. It may have been killed meanwhile, or the disk may be full.`),
  );
  for (const warning of dump?.warnings ?? []) warn(`process ${pid}: ${warning}`);
  const name = `the last report of process ${pid}`;
  const report = existsSync(files.report)
    ? attempt(() => parseReport(name, readText(files.report, LARGEST_REPORT_MEBIBYTES)).report, warn)
    : undefined;
  // There is a record for each copy of cuguard. It has a message if a guard stopped the kernel.
  const records = (report?.failures ?? []).map(({ message, facts }) => ({ message, facts: facts ?? {} }));
  const record = existsSync(files.launches) ? attempt(() => readRecord(files.launches), warn) : undefined;
  const guard = records.find(({ message }) => message) ?? null;
  const stops = (dump?.found ?? []).map((found) => {
    const own = records.flatMap(({ facts }) => ownLaunchesOf(found.stop, facts));
    const stop = withAssertions(found.stop, record?.assertions ?? []);
    return {
      ...stop,
      launches: combine(record ? launchesOf(record, found) : [], own),
      buffers: record ? buffersOf(record, found) : [],
    };
  });
  if (record?.streams.size && !guard && stops.some(({ launches }) => launches.length === 0))
    warn(`process ${pid} has no launch of that kernel on record. Another kernel, or the driver, may have launched it.`);
  return { pid, host: report?.host ?? null, rank: report?.rank ?? null, dump: null, problem, guard, stops };
}
