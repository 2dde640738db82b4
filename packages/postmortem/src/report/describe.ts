import { count } from '@cuguard/core';
import { excerpt, paragraphs } from '../wording.ts';
import type { Process, Repeats } from './digest.ts';

const DELIVERIES = new Map([
  ['raised', 'raised'],
  ['returned', 'returned to the program'],
  ['logged', 'logged by a destructor or at exit'],
]);

/** A sentence about a process, such as "Rank 1 failed first (host node3, pid 4242)." */
export function about({ rank, host, pid }: Process, predicate: string): string {
  return rank == null
    ? `Process ${pid} on ${excerpt(host, 255)} ${predicate}.`
    : `Rank ${rank} ${predicate} (host ${excerpt(host, 255)}, pid ${pid}).`;
}

function timeOf(microseconds: number): string {
  const milliseconds = Math.floor(microseconds / 1000);
  const rest = String(microseconds - milliseconds * 1000).padStart(3, '0');
  return new Date(milliseconds).toISOString().replace('T', ' ').replace('Z', `${rest} UTC`);
}

function describeRepeats({ first, lastTime, times, isDecisive }: Repeats, hasOthers: boolean): string {
  const notes = [
    timeOf(first.time_us),
    DELIVERIES.get(first.delivery) ?? excerpt(first.delivery, 40),
    first.fatal && 'fatal',
    times > 1 && `${times} times until ${timeOf(lastTime)}`,
    isDecisive && hasOthers && 'decisive',
  ];
  return `[${notes.filter(Boolean).join(', ')}]\n${first.message.trimEnd()}`;
}

export function describeProcess(process: Process): string {
  const { source, total, dropped, shown, rank_from: variable } = process;
  const hidden = total - shown.reduce((sum, { times }) => sum + times, 0);
  const origin = `From ${excerpt(source, 1000)}${variable ? `; the rank is that of ${excerpt(variable, 60)}` : ''}.`;
  return paragraphs(
    `${about(process, `recorded ${total === 0 ? 'no failure' : count(total, 'failure')}`)}\n${origin}`,
    dropped > 0 &&
      `The file was full, so it dropped ${count(dropped, 'further failure')} and kept the latest. The counts below leave those out.`,
    ...shown.map((repeats) => describeRepeats(repeats, shown.length > 1)),
    hidden > 0 && `Not shown: ${count(hidden, 'other failure')}, which the file has in full.`,
  );
}
