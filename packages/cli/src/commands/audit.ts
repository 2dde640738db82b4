import path from 'node:path';
import v8 from 'node:v8';
import {
  type Audit,
  type AuditOptions,
  Baseline,
  audit,
  describeRemark,
  formatJson,
  formatSarif,
  formatText,
  nameOf,
  summarise,
} from '@cuguard/auditor';
import { InputError, applyPlan, changeFor, count, describeFile, diffOf } from '@cuguard/core';
import { ExitCode } from '../exit-code.ts';
import { withProgress } from '../progress.ts';

const FORMATS = { text: formatText, json: formatJson, sarif: formatSarif };

export interface AuditFlags extends Pick<AuditOptions, 'fix' | 'macro' | 'exclude' | 'disable'> {
  format: keyof typeof FORMATS;
  baseline?: string;
  updateBaseline?: boolean;
  dryRun?: boolean;
}

const run = (options: AuditOptions) => withProgress((onProgress) => audit({ ...options, onProgress }));

function requireSensible({ format, fix, macro, baseline, updateBaseline, dryRun }: AuditFlags): void {
  if (macro && !fix) throw new InputError("--macro needs --fix. The audit finds the repository's checks by itself.");
  if (updateBaseline && baseline === undefined) throw new InputError('--update-baseline needs --baseline FILE');
  if (dryRun && !fix && !updateBaseline)
    throw new InputError('--dry-run needs --fix or --update-baseline, since nothing else writes');
  if (dryRun && fix && format !== 'text')
    throw new InputError(`--fix --dry-run prints a diff, so it cannot print ${format} too`);
}

/** Standard output gets only what was asked for, so that another program can read it. */
function report(result: Audit, format: AuditFlags['format'], stream: NodeJS.WriteStream, last: string[] = []): void {
  for (const warning of result.warnings) console.error(describeRemark(warning, 'warning', process.cwd()));
  stream.write(FORMATS[format](result, process.cwd()));
  (format === 'text' ? stream : process.stderr).write([...last, ''].join('\n'));
}

function update(options: AuditOptions, baseline: Baseline, dryRun: boolean | undefined): number {
  const result = run(options);
  const audited = new Set(result.files);
  const content = baseline.updated(
    [...result.findings, ...result.unreadable],
    (file, rule) => audited.has(file) && !options.disable?.includes(rule),
  );
  if (!dryRun) applyPlan({ root: '.', changes: [{ action: 'update', path: baseline.file, content }] });
  const written = `${dryRun ? 'Would write' : 'Wrote'} ${describeFile(baseline.file)}, which accepts all that.`;
  report({ ...result, findings: [] }, 'text', process.stdout, [summarise(result), written]);
  return ExitCode.fine;
}

function fix(options: AuditOptions, { format, dryRun }: AuditFlags): number {
  const planned = run(options);
  const { edits, findings } = planned;
  const left = findings.filter(({ isFixed }) => !isFixed);
  const done = [
    `${dryRun ? 'Would fix' : 'Fixed'} ${count(findings.length - left.length, 'site')} in ${count(edits.length, 'file')}.`,
  ];
  if (planned.lacksHeaders)
    done.push("The fixes include cuguard's headers: run cuguard init to write them and add them to the build.");
  if (dryRun) {
    for (const { file, source, insertions } of edits)
      process.stdout.write(diffOf(nameOf(file, options.cwd), source, insertions));
    report({ ...planned, findings: left }, format, process.stderr, [summarise(planned), ...done]);
    return planned.fails ? ExitCode.findings : ExitCode.fine;
  }
  applyPlan({ root: options.cwd, changes: edits.map((edit) => changeFor(options.cwd, edit)) });
  const result = edits.length > 0 ? run(options) : planned; // what is left has moved
  report(result, format, process.stdout, [...done, summarise(result)]);
  return result.fails ? ExitCode.findings : ExitCode.fine;
}

export function auditCommand(paths: string[], flags: AuditFlags): number {
  requireSensible(flags);
  v8.setFlagsFromString('--heap-growing-percent=60'); // by default, garbage may be three quarters of the heap
  const { format, updateBaseline = false, dryRun, baseline: file, ...rest } = flags;
  const options = { ...rest, cwd: process.cwd(), paths };
  const baseline = file === undefined ? undefined : new Baseline(path.resolve(file), updateBaseline);
  if (baseline && updateBaseline) return update(options, baseline, dryRun);
  if (flags.fix) return fix({ ...options, baseline }, flags);
  const result = run({ ...options, baseline });
  report(result, format, process.stdout, [summarise(result)]);
  return result.fails ? ExitCode.findings : ExitCode.fine;
}
