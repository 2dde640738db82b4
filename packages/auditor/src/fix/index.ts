// Plans the insertions that check a file's unchecked sites.
import { type Insertion, describeFile, isWritable } from '@cuguard/core';
import type { Span } from '@cuguard/cuda-source';
import type { Readings } from '../audit-file.ts';
import type { Finding } from '../finding.ts';
import type { Project, Unit } from '../project/project.ts';
import type { Source } from '../project/source.ts';
import { uncheckedLaunch } from '../rules/unchecked-launch.ts';
import { isCub } from './safety/call-kinds.ts';
import { whyNotCaught } from './safety/catches.ts';
import { doubtAboutForm, whyMayBeHandled } from './doubts.ts';
import { IncludePlanner, type NewInclude } from './include-planner.ts';
import { wrapInOurs } from './our-macros.ts';
import { wrapInOwn } from './own-macros.ts';
import { whyBlamedForEarlier } from './safety/pending.ts';
import type { Repair } from './repair.ts';
import type { FixSettings } from './settings.ts';

function whyNotEditable({ path, code }: Source, { layout }: FixSettings): string | undefined {
  const submodule = layout.submoduleOf(path);
  if (submodule) return `it is in ${describeFile(submodule)}, which is another repository`;
  if (!isWritable(path)) return 'the file is read-only';
  return code.problems.length > 0 ? 'a part of the file could not be read' : undefined;
}

/** "(call);" is wrapped with its parentheses. */
function withParentheses<Site extends Span & { step: Span }>({ body: { tokens } }: Unit, site: Site): Site {
  const isEnclosed =
    site.from > site.step.from && tokens.at(site.from - 1) === '(' && tokens.partner(site.from - 1) === site.to;
  return isEnclosed ? { ...site, from: site.from - 1, to: site.to + 1 } : site;
}

/** It must be sound in every reading. */
function repairOf(readings: Readings, settings: FixSettings): Repair {
  const usesOwn = settings.ownMacros.size > 0;
  const repairs = readings.map(({ unit, site: bare, doubt }) => {
    const site = withParentheses(unit, bare);
    // The reasons that last come first, so that nobody changes a build for a site that would still be left.
    const lasting = doubt ?? doubtAboutForm(unit, site) ?? whyMayBeHandled(unit, site);
    const repair = lasting ?? (usesOwn ? wrapInOwn : wrapInOurs)(unit, site, settings);
    if (typeof repair === 'string') return repair;
    const seesLastError = 'chevrons' in site ? usesOwn : isCub(site.target);
    return (
      (usesOwn ? undefined : whyNotCaught({ unit, index: site.from })) ??
      (seesLastError ? whyBlamedForEarlier(unit, site) : undefined) ??
      repair
    );
  });
  const longest = (left: Repair, right: Repair) =>
    typeof left === 'string' || (typeof right !== 'string' && left.insertions.length >= right.insertions.length)
      ? left
      : right;
  return repairs.reduce(longest); // which has braces, if any reading needs them
}

/** Sets `isFixed` or `declined` on each finding. */
export function planFixes(
  project: Project,
  source: Source,
  sites: [Finding, Readings][],
  settings: FixSettings,
): Insertion[] {
  const refusal = whyNotEditable(source, settings);
  const includes = new IncludePlanner(project, source);
  const planned = sites.map(([finding, readings]) => {
    const offset = source.code.line(finding.line).from + finding.column - 1;
    const rank = 2 * source.code.branches.conditionsAt(offset).length + (finding.rule === uncheckedLaunch.id ? 0 : 1);
    return { finding, offset, rank, repair: refusal ?? repairOf(readings, settings) };
  });
  // A launch's header also serves the calls, and one without a condition also serves the sites that have one.
  for (const { finding, offset, repair } of planned.toSorted((left, right) => left.rank - right.rank)) {
    const needed =
      typeof repair === 'string' ? [repair] : repair.headers.map((header) => includes.plan(header, offset));
    const declined = needed.find((each) => typeof each === 'string');
    finding.isFixed = !declined;
    if (declined) finding.declined = declined;
    else includes.add(needed.flat() as NewInclude[]);
  }
  const wraps = planned
    .sort((left, right) => left.offset - right.offset)
    .flatMap(({ finding, repair }) => (typeof repair === 'string' || finding.declined ? [] : repair.insertions));
  return [...includes.insertions, ...wraps];
}
