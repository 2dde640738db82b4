import { FORMATS, type Finding, type Remark, runAudit } from '@cuguard/auditor';
import { InputError } from '@cuguard/core';
import { requireOptions, workingFolder } from './options.ts';
import type * as Public from './public.d.ts';
import { messagesOf, publicChanges } from './results.ts';

function publicFinding({ rule, level, file, line, column, message, declined }: Finding): Public.Finding {
  return { rule, level, file, line, column, message, ...(declined && { notFixed: declined }) };
}

const publicRemark = ({ file, line, reason }: Remark): Public.Warning => ({ file, line, message: reason });

export function audit(options: Public.AuditOptions): Public.AuditResult {
  requireOptions(options, {
    cwd: 'string',
    paths: 'list of strings',
    exclude: 'list of strings',
    disable: 'list of strings',
    format: 'string',
    fix: 'boolean',
    macro: 'list of strings',
    baseline: 'string',
    updateBaseline: 'boolean',
    dryRun: 'boolean',
  });
  const { format = 'text', ...rest } = options;
  if (!Object.hasOwn(FORMATS, format))
    throw new InputError(`the option format must be one of ${Object.keys(FORMATS).join(', ')}`);
  const cwd = workingFolder(options.cwd);
  const { left, fails, changes, fixed, diff, step } = runAudit({ ...rest, cwd });
  return {
    passed: !fails,
    findings: left.findings.map(publicFinding),
    unreadable: left.unreadable.map(publicRemark),
    warnings: [...left.warnings.map(publicRemark), ...messagesOf(step)],
    report: FORMATS[format](left, cwd),
    folder: cwd,
    changes: publicChanges(changes),
    fixed,
    diff: diff.toString(),
  };
}
