import { count, describeFile, printable } from '@cuguard/core';
import { describeStops } from '../dump/describe.ts';
import { excerpt, firstLines, paragraphs, section } from '../wording.ts';
import type { DumpedProcess, RunReport } from './format.ts';

const MOST_PROCESSES = 8;

function processLine({ pid, rank, host, dump }: DumpedProcess): string {
  const parts = [
    pid,
    rank !== null && `rank ${rank} on ${excerpt(host ?? '')}`,
    dump && `dump in ${describeFile(dump)}`,
  ];
  return `process   ${parts.filter(Boolean).join(', ')}`;
}

/** `alike` all failed in the same way, and the first speaks for them. */
function describeAlike([first, ...alike]: DumpedProcess[]): string {
  if (!first) return '';
  const lines = firstLines([first, ...alike], MOST_PROCESSES, processLine);
  const { guard, problem, stops } = first;
  if (!guard)
    return problem ? section('cuguard: the GPU was stopped', [...lines, problem]) : describeStops(stops, lines);
  // A guard ends its kernel with a failed assertion. A program that was built with cuguard 0.1 ends it with a trap.
  const others = stops.filter(({ kind }) => kind !== 'assertion' && kind !== 'trap');
  return paragraphs(section(guard.message, lines), others.length > 0 && describeStops(others));
}

function groupsOf(processes: DumpedProcess[]): DumpedProcess[][] {
  const groups = new Map<string, DumpedProcess[]>();
  for (const each of processes) {
    const places = each.stops.map(({ kind, symbol, frames }) => [kind, symbol, frames]);
    const key = JSON.stringify([places, each.problem, each.guard?.facts.file, each.guard?.facts.line]);
    groups.set(key, [...(groups.get(key) ?? []), each]);
  }
  return [...groups.values()];
}

function timeoutLine({ timeout_seconds: limit, processes, sanitizer }: RunReport): string | false {
  const idle = processes.length === 0 && !sanitizer ? ' None of its processes gave a GPU dump.' : '';
  return limit !== null && `cuguard: the command was stopped after ${count(limit, 'second')}.${idle}`;
}

/** Empty if there is nothing to say of the run. It is safe to print on a terminal. */
export function describeRun(run: RunReport): string {
  const groups = firstLines(groupsOf(run.processes), MOST_PROCESSES, describeAlike);
  return printable(paragraphs(timeoutLine(run), run.sanitizer?.log.trim(), ...groups));
}
