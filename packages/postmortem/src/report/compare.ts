// Puts the processes of one run in the order in which they failed.
import { count } from '@cuguard/core';
import type { Explanation } from '../explanation.ts';
import { excerpt, firstLines, paragraphs, section } from '../wording.ts';
import { about, describeProcess } from './describe.ts';
import type { Process } from './digest.ts';
import type { Failure } from './format.ts';

const MOST_LISTED = 20;

type Failed = Process & { decisive: Failure };

function byTime(left: Failed, right: Failed): number {
  return left.decisive.time_us - right.decisive.time_us || (left.rank ?? 0) - (right.rank ?? 0) || left.pid - right.pid;
}

function delayOf(microseconds: number): string {
  const [sign, size] = [microseconds < 0 ? '-' : '+', Math.abs(microseconds)];
  if (size < 1000) return `${sign}${size} us`;
  if (size < 999_950) return `${sign}${(size / 1e3).toFixed(1)} ms`;
  return size < 3600e6 ? `${sign}${(size / 1e6).toFixed(1)} s` : `${sign}${(size / 3600e6).toFixed(1)} h`;
}

function lineOf({ rank, host, pid, decisive, onlyReturned }: Failed, first: Failed): string {
  const who = rank == null ? `process ${pid} on ${excerpt(host)}` : `rank ${rank} (host ${excerpt(host)}, pid ${pid})`;
  const headline = excerpt(
    decisive.message
      .trimStart()
      .split('\n', 1)[0]
      ?.replace(/^cuguard: /, '') ?? '',
  );
  const status = excerpt(decisive.status?.name ?? '');
  const notes = [!headline.includes(status) && status, decisive.fatal && 'fatal', onlyReturned && 'only returned'];
  const noted = notes.filter(Boolean).join(', ');
  const delay = delayOf(decisive.time_us - first.decisive.time_us);
  return `${delay.padStart(9)}  ${who}: ${headline}${noted && ` [${noted}]`}`;
}

function repeatedRanks(processes: Process[]): string[] {
  const seen = new Set<number>();
  const repeated = new Set<number>();
  for (const { rank } of processes) if (rank != null) (seen.has(rank) ? repeated : seen).add(rank);
  if (repeated.size === 0) return [];
  const ranks = firstLines(
    [...repeated].sort((left, right) => left - right),
    8,
    String,
  ).join(', ');
  return [
    `${repeated.size === 1 ? `rank ${ranks} appears` : `ranks ${ranks} appear`} more than once. These may be the ` +
      "reports of several runs, or of a rank's child process. Give each run a folder of its own.",
  ];
}

export function compareProcesses(processes: Process[]): Explanation {
  const warnings = repeatedRanks(processes);
  const failed = processes.filter((each): each is Failed => each.decisive !== undefined).sort(byTime);
  const [first, ...others] = failed.toSorted((left, right) => Number(left.onlyReturned) - Number(right.onlyReturned));
  if (!first) return { text: `No failure is recorded in ${count(processes.length, 'report')}.`, warnings };

  const lost = first.decisive.fatal ? undefined : failed.find(({ decisive }) => decisive.fatal);
  const hosts = new Set(failed.map(({ host }) => host)).size;
  const quiet = processes.length - failed.length;
  const lines = firstLines(others, MOST_LISTED, (other) => lineOf(other, first));
  const text = paragraphs(
    about(first, 'failed first'),
    describeProcess(first),
    lost &&
      'That failure did not lose the context, so the program may have caught it and gone on.\n' +
        about(lost, 'was the first to lose its context'),
    lost && describeProcess(lost),
    others.length > 0 && section(`${count(others.length, 'other process', 'other processes')} failed:`, lines),
    quiet > 0 && `No failure is recorded in ${count(quiet, 'more report')}.`,
    first.onlyReturned && 'Every failure was returned to its program as a value, so all may have been dealt with.',
    others[0] &&
      !others[0].onlyReturned &&
      others[0].decisive.time_us === first.decisive.time_us &&
      'The first two failed in the same microsecond, so either may be the cause.',
    hosts > 1 && `The times come from ${hosts} hosts, so the order depends on how well their clocks agree.`,
  );
  return { text, warnings };
}
