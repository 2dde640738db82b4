import { InputError, count } from '@cuguard/core';
import type * as z from 'zod/mini';
import { LARGEST_REPORT_MEBIBYTES } from '../limits.ts';
import { REPORT_VERSION, type Report, failureSchema, reportSchema } from './format.ts';
import { type Outline, outline } from './outline.ts';

const OPENING = '{"format":"cuguard-report"';
const MARK = /"format"\s{0,20}:\s{0,20}"cuguard-report"/;

/** Whether the text is meant as a report, however broken. */
export function isReport(text: string): boolean {
  const trimmed = text.trim();
  return trimmed.startsWith('{') && (MARK.test(trimmed) || OPENING.startsWith(trimmed));
}

export function parseJson(text: string): object | undefined {
  try {
    return JSON.parse(text) as object;
  } catch {
    return undefined;
  }
}

/** The head, with the failures that come before the first broken one. */
function salvage(text: string, { headEnd, failures: spans }: Outline): object | undefined {
  const head = headEnd === undefined ? undefined : parseJson(`${text.slice(0, headEnd)}]}`);
  if (!head) return undefined;
  const failures: object[] = [];
  for (const [start, end] of spans) {
    const failure = parseJson(text.slice(start, end));
    if (!failure) break;
    failures.push(failure);
  }
  return { ...head, failures };
}

export function check<Schema extends z.ZodMiniType>(schema: Schema, value: unknown, where: string): z.infer<Schema> {
  const result = schema.safeParse(value, {
    error: ({ input }) => (input === undefined ? 'is missing' : 'has the wrong kind of value'),
  });
  if (result.success) return result.data;
  const { path = [], message } = result.error.issues[0] ?? {};
  throw new InputError(`${where}${path.length > 0 ? `: "${path.join('.')}"` : ''} ${message}`);
}

export function parseReport(source: string, text: string): { report: Report; warnings: string[] } {
  if (text.length > LARGEST_REPORT_MEBIBYTES * 2 ** 20) {
    throw new InputError(`cannot read ${source}: a report may be up to ${LARGEST_REPORT_MEBIBYTES} MiB`);
  }
  const parts = outline(source, text);
  if (MARK.test(text.slice(parts.end ?? text.length))) {
    throw new InputError(`${source} holds several reports. Name their files or their folder instead`);
  }
  const whole = parseJson(text);
  const value = whole ?? salvage(text, parts);
  if (!value) throw new InputError(`${source} is cut off or damaged before its first failure`);
  if ('version' in value && typeof value.version === 'number' && value.version > REPORT_VERSION) {
    throw new InputError(`${source} is a report of version ${value.version}, which needs a newer cuguard`);
  }
  const head = check(reportSchema, value, source);
  const failures = head.failures.map((each, index) => check(failureSchema, each, `${source}: failure ${index + 1}`));
  const report = { ...head, failures };
  if (whole) return { report, warnings: [] };

  const broken = `${source}${head.rank == null ? '' : `, of rank ${head.rank},`} is cut off or damaged`;
  if (failures.length === 0) throw new InputError(`${broken} before the end of its first failure`);
  const kept = count(failures.length, 'whole failure');
  return { report, warnings: [`${broken} after ${kept}. Any later failure of that process is missing.`] };
}
