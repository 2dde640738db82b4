import { existsSync } from 'node:fs';
import path from 'node:path';
import { LIBRARY_NAMES } from '@cuguard/catalog';
import { CONFIG_FILE, DEFAULT_OUT, DEFAULT_PREFIX, type Edit, InputError, readConfigFile } from '@cuguard/core';
import { aliasesIn } from './analysis/sites.ts';
import type { Baseline } from './baseline.ts';
import { type Finding, RULES, type Remark, isRule, refusalOf } from './finding.ts';
import { planFixes } from './fix/index.ts';
import { parseMacros, requireKnown } from './fix/own-macros.ts';
import { findInputs } from './inputs.ts';
import { loadProject } from './load.ts';
import type { Project } from './project/project.ts';
import { type FileAudit, auditFile } from './rules/index.ts';

export interface AuditOptions {
  cwd: string;
  paths?: string[];
  /** Patterns as in .gitignore, relative to `cwd`. */
  exclude?: string[];
  /** Rules. */
  disable?: string[];
  baseline?: Baseline | undefined;
  /** Whether to plan edits. Nothing is written. */
  fix?: boolean | undefined;
  /** The repository's own checks, as NAME or LIBRARY=NAME. */
  macro?: string[];
  onProgress?: (stage: 'Reading' | 'Checking', done: number, total: number) => void;
}

/** Its lists are sorted by place. */
export interface Audit {
  /** Neither suppressed nor in the baseline. */
  findings: Finding[];
  unreadable: Remark[];
  /** About suppressions that name no rule. */
  warnings: Remark[];
  files: string[];
  counts: { calls: number; launches: number; suppressed: number; accepted: number };
  /** Whether there is a finding, or code that could not be read, that the baseline does not accept. */
  fails: boolean;
  edits: Edit[];
  /** Whether the edits include headers of ours that have not been generated. */
  lacksHeaders: boolean;
}

function byPlace(left: Finding | Remark, right: Finding | Remark): number {
  const column = (item: Finding | Remark) => ('column' in item ? item.column : 0);
  return left.file === right.file
    ? left.line - right.line || column(left) - column(right)
    : left.file < right.file
      ? -1
      : 1;
}

function isRelevant(project: Project, file: string): boolean {
  const summary = project.summaries.get(file);
  const aliases = aliasesIn(project);
  return (
    summary !== undefined &&
    (summary.isRelevant || summary.definitions.some(({ mentions }) => mentions.some((name) => aliases.has(name))))
  );
}

function fixSettings(configFolder: string | undefined, cwd: string) {
  const settings = configFolder ? readConfigFile(path.join(configFolder, CONFIG_FILE), LIBRARY_NAMES) : {};
  const { prefix = DEFAULT_PREFIX, out = DEFAULT_OUT, libraries } = settings;
  return { prefix, libraries, hasHeaders: existsSync(path.resolve(configFolder ?? cwd, out, prefix, 'check.h')) };
}

export function audit({
  cwd,
  paths = [],
  exclude = [],
  disable = [],
  baseline,
  fix,
  macro = [],
  onProgress,
}: AuditOptions): Audit {
  const unknown = disable.find((name) => !isRule(name));
  if (unknown !== undefined)
    throw new InputError(
      `there is no rule named ${JSON.stringify(unknown)}. These are: ${Object.keys(RULES).join(', ')}`,
    );
  const ownMacros = parseMacros(macro);
  const inputs = findInputs(cwd, paths, exclude);
  const ours = fix ? fixSettings(inputs.configFolder, cwd) : undefined;
  const { project, unreadable } = loadProject(inputs, (done, total) => onProgress?.('Reading', done, total));
  requireKnown(project, ownMacros);

  const all = new Map<string, Finding>();
  const [warnings, edits]: [Remark[], Edit[]] = [[], []];
  let [calls, launches] = [0, 0];
  const isReported = (finding: Finding) => !finding.suppressed && !disable.includes(finding.rule);
  const fresh = <Item extends Finding | Remark>(items: Item[]) =>
    baseline?.without(items.sort(byPlace)) ?? items.sort(byPlace);
  const relevant = inputs.audited.filter((file) => isRelevant(project, file));
  relevant.forEach((file, done) => {
    onProgress?.('Checking', done, relevant.length);
    const source = project.source(file);
    let result: FileAudit;
    try {
      result = auditFile(project, source);
    } catch (error) {
      unreadable.push(refusalOf(file, error));
      return;
    }
    for (const finding of result.findings) {
      const key = `${finding.rule} ${finding.line} ${finding.column} ${finding.file}`;
      if (!all.has(key)) all.set(key, finding);
    }
    for (const remark of result.unreadable) unreadable.push(remark);
    for (const { line, word } of source.suppressions.mistakes)
      warnings.push({
        file,
        line,
        reason: `cuguard-ignore names ${word}, which is no rule. Put a colon before a reason.`,
      });
    [calls, launches] = [calls + result.calls, launches + result.launches];

    const wanted = new Set(ours ? fresh([...result.sites.keys()].filter(isReported)) : []);
    const sites = [...result.sites].filter(([finding]) => wanted.has(finding));
    const insertions =
      ours && sites.length > 0 ? planFixes(project, source, sites, ownMacros.size > 0 ? ownMacros : ours) : [];
    if (insertions.length > 0) edits.push({ file, source: source.stored, insertions });
  });

  const reported = [...all.values()].filter(isReported);
  const findings = fresh(reported);
  const suppressed = [...all.values()].filter((finding) => finding.suppressed).length;
  return {
    findings,
    unreadable: [...unreadable, ...inputs.unreadable].sort(byPlace),
    warnings,
    files: inputs.audited.filter((file) => project.summaries.has(file)),
    counts: { calls, launches, suppressed, accepted: reported.length - findings.length },
    fails: findings.length > 0 || fresh([...unreadable, ...inputs.unreadable]).length > 0,
    edits,
    lacksHeaders: edits.length > 0 && ownMacros.size === 0 && !ours?.hasHeaders,
  };
}
