import path from 'node:path';
import v8 from 'node:v8';
import { type AuditRequest, type AuditRun, FORMATS, describeRemark, runAudit, summarise } from '@cuguard/auditor';
import { InputError, count, describeFile } from '@cuguard/core';
import { ExitCode } from '../exit-code.ts';
import { withProgress } from '../progress.ts';

export interface AuditFlags extends Omit<AuditRequest, 'cwd' | 'paths' | 'onProgress'> {
  format: keyof typeof FORMATS;
}

function lastLines({ present, changes, fixed, step }: AuditRun, flags: AuditFlags): string[] {
  const { fix, updateBaseline, baseline = '', dryRun } = flags;
  const summary = summarise(present);
  if (updateBaseline)
    return [
      summary,
      `${dryRun ? 'Would write' : 'Wrote'} ${describeFile(path.resolve(baseline))}, which accepts all that.`,
    ];
  if (!fix) return [summary];
  const done = [
    `${dryRun ? 'Would fix' : 'Fixed'} ${count(fixed, 'site')} in ${count(changes.length, 'file')}.`,
    ...(step ? [step] : []),
  ];
  return dryRun ? [summary, ...done] : [...done, summary];
}

export function auditCommand(paths: string[], flags: AuditFlags): number {
  const { format: wanted, ...options } = flags;
  const printsDiff = flags.fix && flags.dryRun;
  if (printsDiff && wanted !== 'text')
    throw new InputError(`--fix --dry-run prints a diff, so it cannot print ${wanted} too`);
  v8.setFlagsFromString('--heap-growing-percent=60'); // by default, garbage may be three quarters of the heap
  const cwd = process.cwd();
  const run = withProgress((onProgress) => runAudit({ ...options, cwd, paths, onProgress }));

  // Standard output gets only what was asked for, so that another program can read it.
  const format = flags.updateBaseline ? 'text' : wanted;
  const stream = printsDiff ? process.stderr : process.stdout;
  if (printsDiff) process.stdout.write(run.diff);
  for (const warning of run.left.warnings) console.error(describeRemark(warning, 'warning', cwd));
  stream.write(FORMATS[format](run.left, cwd));
  (format === 'text' ? stream : process.stderr).write([...lastLines(run, flags), ''].join('\n'));
  return run.fails ? ExitCode.findings : ExitCode.fine;
}
