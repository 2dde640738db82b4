// Where `cuguard run --json` puts its report.
import { statSync } from 'node:fs';
import path from 'node:path';
import { InputError, applyPlan, describeFile, isWritable, readText } from '@cuguard/core';
import { type RunReport, isRunReport } from '@cuguard/postmortem';

const STANDARD_OUTPUT = '-';

function requireReplaceable(file: string): void {
  const name = describeFile(file);
  const stats = statSync(file, { throwIfNoEntry: false });
  if (stats && !stats.isFile())
    throw new InputError(`cannot write ${name}: --json takes a regular file, or - for standard output`);
  if (!isWritable(file)) throw new InputError(`cannot write ${name}: its folder is missing, or it is read-only`);
  const text = stats ? readText(file, 64) : '';
  if (text !== '' && !isRunReport(text))
    throw new InputError(`${name} is not the report of an earlier run, so --json will not replace it`);
}

async function print(content: string): Promise<void> {
  const error = await new Promise<Error | null | undefined>((resolve) => {
    process.stdout.once('error', resolve).write(content, resolve);
  });
  if (error) throw new InputError(`cannot write the report to standard output: ${error.message}`);
}

/** Refuses a bad target at once, since the command may take hours. */
export function jsonWriter(target: string): (report: RunReport) => Promise<void> {
  const file = target === STANDARD_OUTPUT ? undefined : path.resolve(target);
  if (file) requireReplaceable(file);
  return async (report) => {
    const content = `${JSON.stringify(report, undefined, 2)}\n`;
    if (!file) return print(content);
    requireReplaceable(file); // the command may have written it
    applyPlan({ root: '.', changes: [{ action: 'update', path: file, content }] });
  };
}
