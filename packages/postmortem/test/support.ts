import { explain } from '@cuguard/postmortem';
import { storedSample } from '@cuguard/tools/testing';

export const STORED = storedSample('report-v1.json');

export const ask = (...words) => explain(words, () => Promise.reject(new Error('standard input was read')));
export const paste = (text) => explain(['-'], async () => text);
export const textOf = async (...words) => (await ask(...words)).text;

export function failure(time, headline, more = {}) {
  const time_us = 1798217674000000 + time;
  return { time_us, kind: 'failed_call', fatal: false, delivery: 'raised', message: `cuguard: ${headline}`, ...more };
}

/** A report, laid out as a program writes it. */
export function report(rank, failures, more = {}) {
  const head = { format: 'cuguard-report', version: 1, host: 'node3', pid: 100 + rank, rank, rank_from: null, ...more };
  return `${JSON.stringify(head).slice(0, -1)},"failures":[\n${failures.map((each) => JSON.stringify(each)).join(',\n')}\n]}\n`;
}
