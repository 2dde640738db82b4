// All that `cuguard audit` does but print: it audits, then writes the fixes or the baseline. The API calls this too.
import { existsSync } from 'node:fs';
import path from 'node:path';
import { type FileChange, InputError, applyPlan, changeFor, diffOf } from '@cuguard/core';
import { type Audit, type AuditOptions, audit } from './audit.ts';
import { Baseline } from './baseline.ts';
import { nameOf } from './report/text.ts';

export interface AuditRequest extends Omit<AuditOptions, 'baseline'> {
  /** The baseline's file, relative to `cwd`. */
  baseline?: string | undefined;
  updateBaseline?: boolean | undefined;
  dryRun?: boolean | undefined;
}

export interface AuditRun {
  /** What is left to report. Its findings omit those that were fixed or accepted, or in a dry run would be. */
  left: Audit;
  /** The audit of the files as they are on the disk afterwards, before any new baseline applies. */
  present: Audit;
  fails: boolean;
  /** Relative to `cwd`. */
  changes: FileChange[];
  /** The number of findings that the changes fix. */
  fixed: number;
  /** Of the fixes. */
  diff: Buffer;
  /** What the user must do before the fixed files build. */
  step: string | undefined;
}

const RUN_INIT = "The fixes include cuguard's headers: run cuguard init to write them and add them to the build.";

function requireSensible({ fix, macro = [], baseline, updateBaseline, dryRun }: AuditRequest): void {
  if (macro.length > 0 && !fix)
    throw new InputError("--macro needs --fix. The audit finds the repository's checks by itself.");
  if (updateBaseline && fix) throw new InputError('--update-baseline cannot be used with --fix');
  if (updateBaseline && baseline === undefined) throw new InputError('--update-baseline needs --baseline FILE');
  if (dryRun && !fix && !updateBaseline)
    throw new InputError('--dry-run needs --fix or --update-baseline, since nothing else writes');
}

function unchanged(present: Audit): AuditRun {
  const { fails } = present;
  return { left: present, present, fails, changes: [], fixed: 0, diff: Buffer.alloc(0), step: undefined };
}

function acceptAll(options: AuditOptions, baseline: Baseline, dryRun: boolean): AuditRun {
  const present = audit(options);
  const audited = new Set(present.files);
  const content = baseline.updated(
    [...present.findings, ...present.unreadable],
    (file, rule) => audited.has(file) && !options.disable?.includes(rule),
  );
  const action = existsSync(baseline.file) ? 'update' : 'create';
  const changes: FileChange[] = [{ action, path: path.relative(options.cwd, baseline.file), content }];
  if (!dryRun) applyPlan({ root: options.cwd, changes });
  return { ...unchanged(present), left: { ...present, findings: [] }, fails: false, changes };
}

function fixAll(options: AuditOptions, dryRun: boolean): AuditRun {
  const { cwd } = options;
  const planned = audit(options);
  const { edits, findings } = planned;
  const unfixed = findings.filter(({ isFixed }) => !isFixed);
  const changes = edits.map((edit) => changeFor(cwd, edit));
  if (!dryRun) applyPlan({ root: cwd, changes });
  const present = dryRun || edits.length === 0 ? planned : audit(options); // what is left has moved
  return {
    left: dryRun ? { ...planned, findings: unfixed } : present,
    present,
    fails: present.fails,
    changes,
    fixed: findings.length - unfixed.length,
    diff: Buffer.concat(edits.map(({ file, source, insertions }) => diffOf(nameOf(file, cwd), source, insertions))),
    step: planned.lacksHeaders ? RUN_INIT : undefined,
  };
}

export function runAudit(request: AuditRequest): AuditRun {
  requireSensible(request);
  const { baseline: file, updateBaseline = false, dryRun = false, ...options } = request;
  const baseline = file === undefined ? undefined : new Baseline(path.resolve(options.cwd, file), updateBaseline);
  if (baseline && updateBaseline) return acceptAll(options, baseline, dryRun);
  return options.fix ? fixAll({ ...options, baseline }, dryRun) : unchanged(audit({ ...options, baseline }));
}
