// What `cuguard run` printed of a fault or a failed call, as a job's log holds it.
import { kindTitled, wordsFor } from '../dump/exceptions.ts';
import { excerpt, section } from '../wording.ts';
import type { GuardNotes } from './guard.ts';

const HEADLINE = /\bcuguard: ([a-z -]{1,60}?) in (?:kernel |device function |an unknown kernel)[^\n]{0,200}/g;

const FAILED_CALL = /\bcuguard: (the launch of [^\n]{1,400} was refused|a (?:copy|memset|free) failed)[^\n]{0,40}/;
const MOST_DETAILS = 8;

export function stopNotesIn(text: string): GuardNotes | undefined {
  for (const { 0: whole, 1: title = '', index } of text.matchAll(HEADLINE)) {
    const kind = kindTitled(title);
    if (!kind) continue;
    const start = index + whole.length;
    const place = /^\n[^\n]{0,200}?\bat {2,}([^\n]{1,300})/.exec(text.slice(start, start + 600))?.[1];
    const [report = ''] = text.slice(start, start + 8000).split('cuguard: ');
    const details =
      report.match(/\b(?:failed {2}|launched|captured|replayed) {2}[^\n]{1,400}/g)?.slice(0, MOST_DETAILS) ?? [];
    const lines = [place && `at        ${place}`, ...details, wordsFor(kind, null).advice].flatMap(
      (line) => line ?? [],
    );
    return {
      text: section(`cuguard run reported: ${excerpt(whole.replace('cuguard: ', ''), 260)}`, lines),
      offset: index,
      namesLaunch: true,
    };
  }
  return undefined;
}

export function failedCallNotesIn(text: string): GuardNotes | undefined {
  const found = FAILED_CALL.exec(text);
  if (!found) return undefined;
  const [report = ''] = text.slice(found.index + found[0].length, found.index + 8000).split('cuguard: ');
  // The runtime's own checks word some headlines alike, but name no function of the driver's.
  if (!/\bstatus {4}cu[A-Z]\w+ returned CUDA_/.test(report)) return undefined;
  const lines = report.match(/\b(?:cause {5}|at {8}|with {6}|status {4})[^\n]{1,400}/g) ?? [];
  return {
    text: section(`cuguard run reported: ${found[1]}`, lines),
    offset: found.index,
    namesLaunch: true,
    leftContext: true,
  };
}
