import path from 'node:path';
import { LIBRARY_NAMES } from '@cuguard/catalog';
import { CONFIG_FILE, type Edit, InputError, readConfigFile } from '@cuguard/core';
import { ownStatusFunctionsIn } from './analysis/own-calls.ts';
import { aliasesIn } from './analysis/sites.ts';
import { maySeeViews } from './analysis/views.ts';
import { type FileAudit, auditFile } from './audit-file.ts';
import type { Baseline } from './baseline.ts';
import { declaredCoverage } from './declared-checks.ts';
import { type Finding, type Remark, refusalOf } from './finding.ts';
import { planFixes } from './fix/index.ts';
import { assignMacros, parseMacros } from './fix/macro-choices.ts';
import { type FixSettings, fixSettings } from './fix/settings.ts';
import { findInputs } from './inputs.ts';
import { loadProject } from './load.ts';
import type { Project } from './project/project.ts';
import type { Source } from './project/source.ts';
import { RULES, isRule } from './rules/index.ts';

export interface AuditOptions {
  cwd: string;
  paths?: readonly string[] | undefined;
  /** Patterns as in .gitignore, relative to `cwd`. */
  exclude?: readonly string[] | undefined;
  /** Rules. */
  disable?: readonly string[] | undefined;
  baseline?: Baseline | undefined;
  /** Whether to plan edits. Nothing is written. */
  fix?: boolean | undefined;
  /** The repository's own checks, as NAME or LIBRARY=NAME. */
  macro?: readonly string[] | undefined;
  onProgress?: (stage: 'Reading' | 'Checking', done: number, total: number) => void;
}

/** Its lists are sorted by place. */
export interface Audit {
  /** Neither suppressed nor in the baseline. */
  findings: Finding[];
  unreadable: Remark[];
  /** About suppressions that name no rule, and files that may have been missed. */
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
  const [aliases, own] = [aliasesIn(project), ownStatusFunctionsIn(project)];
  return (
    summary !== undefined &&
    (summary.isRelevant ||
      maySeeViews(project, file) ||
      summary.definitions.some(({ mentions }) => mentions.some((name) => aliases.has(name) || own.has(name))))
  );
}

function requireRules(names: readonly string[]): void {
  const unknown = names.find((name) => !isRule(name));
  if (unknown !== undefined)
    throw new InputError(
      `there is no rule named ${JSON.stringify(unknown)}. These are: ${RULES.map(({ id }) => id).join(', ')}`,
    );
}

function warningsAbout({ path: file, suppressions }: Source): Remark[] {
  return suppressions.names
    .filter(({ word }) => !isRule(word))
    .map(({ line, word }) => ({
      file,
      line,
      reason: `cuguard-ignore names ${word}, which is no rule. Put a colon before a reason.`,
    }));
}

const isReported = ({ suppressed, rule }: Finding, { disable = [] }: AuditOptions) =>
  !suppressed && !disable.includes(rule);

/** Sorted, and without those that the baseline accepts. */
function unaccepted<Item extends Finding | Remark>(items: Item[], { baseline }: AuditOptions): Item[] {
  const sorted = items.toSorted(byPlace);
  return baseline?.without(sorted) ?? sorted;
}

function editsOf(
  project: Project,
  source: Source,
  { sites }: FileAudit,
  macros: FixSettings,
  options: AuditOptions,
): Edit[] {
  const reported = [...sites.keys()].filter((finding) => isReported(finding, options));
  const wanted = new Set(unaccepted(reported, options));
  const chosen = [...sites].filter(([finding]) => wanted.has(finding));
  const insertions = chosen.length > 0 ? planFixes(project, source, chosen, macros) : [];
  return insertions.length > 0 ? [{ file: source.path, source: source.stored, insertions }] : [];
}

/** It holds nothing that would keep the file in memory, unless that is edited. */
type Outcome = Omit<FileAudit, 'sites'> & Pick<Audit, 'warnings' | 'edits'>;

/** With `macros`, it also plans the fixes. */
function examine(project: Project, file: string, macros: FixSettings | undefined, options: AuditOptions): Outcome {
  const source = project.source(file);
  let result: FileAudit;
  try {
    result = auditFile(project, source);
  } catch (error) {
    return { findings: [], unreadable: [refusalOf(file, error)], calls: 0, launches: 0, warnings: [], edits: [] };
  }
  const { findings, unreadable, calls, launches } = result;
  const edits = macros ? editsOf(project, source, result, macros, options) : [];
  return { findings: distinct(findings), unreadable, calls, launches, warnings: warningsAbout(source), edits };
}

/** A broken check is found at each of its uses. */
function distinct(findings: Finding[]): Finding[] {
  const seen = new Set<string>();
  return findings.filter(
    ({ rule, line, column, file }) => seen.size < seen.add(`${rule} ${line} ${column} ${file}`).size,
  );
}

export function audit(options: AuditOptions): Audit {
  const { cwd, paths = [], exclude = [], disable = [], fix, macro = [], onProgress } = options;
  requireRules(disable);
  const choices = parseMacros(macro);
  const inputs = findInputs(cwd, paths, exclude);
  const { configFolder } = inputs;
  const settings = configFolder ? readConfigFile(path.join(configFolder, CONFIG_FILE), LIBRARY_NAMES) : {};
  const { project, unreadable: unloaded } = loadProject(inputs, (done, total) => onProgress?.('Reading', done, total));
  const files = inputs.audited.filter((file) => project.summaries.has(file));
  // A hook may name only files that are generated or excluded, which is no mistake.
  if (inputs.hasFolder && files.length + unloaded.length + inputs.unreadable.length === 0)
    throw new InputError(
      `there is no C, C++ or CUDA file to audit in ${paths.join(', ') || 'this folder'}, apart from any that are ignored, excluded or generated by cuguard`,
    );
  if (fix) project.holdMoreFiles();
  const ownMacros = assignMacros(project, choices);
  project.prefix = settings.prefix ?? project.prefix;
  project.hasDeclaredCheck = declaredCoverage(project, settings, configFolder ?? cwd);

  const macros = fix ? fixSettings(settings, path.resolve(configFolder ?? cwd), ownMacros) : undefined;
  const relevant = inputs.audited.filter((file) => isRelevant(project, file));
  const outcomes = relevant.map((file, done) => {
    onProgress?.('Checking', done, relevant.length);
    return examine(project, file, macros, options);
  });

  const all = distinct(outcomes.flatMap((each) => each.findings));
  const reported = all.filter((finding) => isReported(finding, options));
  const findings = unaccepted(reported, options);
  const unreadable = [...unloaded, ...outcomes.flatMap((each) => each.unreadable), ...inputs.unreadable].sort(byPlace);
  const edits = outcomes.flatMap((each) => each.edits);
  const total = (key: 'calls' | 'launches') => outcomes.reduce((sum, each) => sum + each[key], 0);
  return {
    findings,
    unreadable,
    warnings: [...inputs.warnings, ...outcomes.flatMap((each) => each.warnings)],
    files,
    counts: {
      calls: total('calls'),
      launches: total('launches'),
      suppressed: all.filter((finding) => finding.suppressed).length,
      accepted: reported.length - findings.length,
    },
    fails: findings.length > 0 || unaccepted(unreadable, options).length > 0,
    edits,
    lacksHeaders: edits.length > 0 && ownMacros.size === 0 && !macros?.hasHeaders,
  };
}
