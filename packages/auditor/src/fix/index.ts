// Plans the insertions that check a file's unchecked sites.
import { type Insertion, isWritable } from '@cuguard/core';
import type { Span } from '@cuguard/cuda-source';
import type { Finding } from '../finding.ts';
import type { Project, Unit } from '../project/project.ts';
import type { Source } from '../project/source.ts';
import type { Readings } from '../rules/index.ts';
import { doubtAbout } from './doubts.ts';
import { IncludePlanner, type NewInclude } from './include-planner.ts';
import { type OurMacros, wrapInOurs } from './our-macros.ts';
import { type OwnMacros, wrapInOwn } from './own-macros.ts';
import type { Repair } from './repair.ts';

export type Macros = OurMacros | OwnMacros;

function whyNotEditable({ path, code }: Source): string | undefined {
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
function repairOf(readings: Readings, macros: Macros): Repair {
  const repairs = readings.map(({ unit, site: bare, doubt }) => {
    const site = withParentheses(unit, bare);
    return (
      doubt ??
      doubtAbout(unit, site) ??
      (macros instanceof Map ? wrapInOwn(unit, site, macros) : wrapInOurs(unit, site, macros))
    );
  });
  const longest = (left: Repair, right: Repair) =>
    typeof left === 'string' || (typeof right !== 'string' && left.insertions.length >= right.insertions.length)
      ? left
      : right;
  return repairs.reduce(longest); // which has braces, if any reading needs them
}

/** Sets `isFixed` or `declined` on each finding. */
export function planFixes(project: Project, source: Source, sites: [Finding, Readings][], macros: Macros): Insertion[] {
  const refusal = whyNotEditable(source);
  const includes = new IncludePlanner(project, source);
  const planned = sites.map(([finding, readings]) => {
    const offset = source.code.line(finding.line).from + finding.column - 1;
    const rank = 2 * source.code.branches.conditionsAt(offset).length + (finding.rule === 'unchecked-launch' ? 0 : 1);
    return { finding, offset, rank, repair: refusal ?? repairOf(readings, macros) };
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
