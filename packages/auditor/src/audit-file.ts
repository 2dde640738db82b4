// Applies every rule to a file.
import { InputError } from '@cuguard/core';
import { sitesOutsideBodies } from './analysis/coverage.ts';
import { ownCallsIn } from './analysis/own-calls.ts';
import { sitesOf } from './analysis/sites.ts';
import type { Finding, Remark } from './finding.ts';
import { LONGEST_SECONDS_PER_FILE, MOST_TOKENS_FOR_WARNINGS } from './limits.ts';
import { addTo } from './maps.ts';
import type { Project, Unit } from './project/project.ts';
import type { Source } from './project/source.ts';
import { brokenCheck } from './rules/broken-check.ts';
import { RULES } from './rules/index.ts';
import { type Verdict, findingOf } from './rules/rule.ts';
import { judgeCall, judgeOwnCall } from './rules/unchecked-call.ts';
import { judgeLaunch } from './rules/unchecked-launch.ts';

/** A call or a launch, in each way to read its function. */
export type Readings = (Verdict & { unit: Unit })[];

export interface FileAudit {
  /** Some may be in other files, about the checks that this one uses, and some may be there twice. */
  findings: Finding[];
  /** The site that each unchecked-call and unchecked-launch is about. */
  sites: Map<Finding, Readings>;
  unreadable: Remark[];
  calls: number;
  launches: number;
}

function unreadableIn(source: Source, unclear: number[]): Remark[] {
  const { code } = source;
  const about = (reason: string) => (offset: number) => ({ offset, reason });
  const outside = code.problems.length > 0 ? [] : sitesOutsideBodies(source);
  return [
    ...code.problems,
    ...outside.map(about('this call or launch is in no function that could be read')),
    ...[...new Set(unclear)].map(about('the code around this call or launch could not be followed')),
  ].map(({ offset, reason }) => ({ file: source.path, line: code.lineAt(offset), reason }));
}

/** Throws an InputError if it takes too long. */
export function auditFile(project: Project, source: Source): FileAudit {
  const audit: FileAudit = { findings: [], sites: new Map(), unreadable: [], calls: 0, launches: 0 };
  const bySite = new Map<number, Readings>();
  const unclear: number[] = [];
  // The way to a central check may lead through many other files, and reading those is not this file's fault.
  const clock = () => performance.now() - project.millisecondsReading;
  const deadline = clock() + 1000 * LONGEST_SECONDS_PER_FILE;
  const requireTime = () => {
    if (clock() > deadline)
      throw new InputError(`following its code took more than ${LONGEST_SECONDS_PER_FILE} seconds`);
  };
  const note = (unit: Unit, index: number, verdict: Verdict) => {
    addTo(bySite, unit.body.tokens.offset(index), { ...verdict, unit });
    requireTime();
  };
  for (const body of source.bodies) {
    const unit = { project, source, body };
    const { calls, launches, unclear: unread } = sitesOf(unit);
    for (const call of calls) note(unit, call.from, judgeCall(unit, call));
    for (const call of ownCallsIn(unit)) note(unit, call.to - 1, judgeOwnCall(unit, call));
    for (const launch of launches) note(unit, launch.chevrons, judgeLaunch(unit, launch));
    for (const index of unread) unclear.push(body.tokens.offset(index));
    for (const rule of body.to - body.from <= MOST_TOKENS_FOR_WARNINGS ? RULES : [])
      for (const problem of rule.checkBody?.(unit) ?? []) audit.findings.push(findingOf(rule, problem));
    requireTime();
  }
  for (const [offset, readings] of bySite) {
    audit[readings.some(({ site }) => 'chevrons' in site) ? 'launches' : 'calls']++;
    const clear = readings.filter(({ isUnclear }) => !isUnclear);
    if (clear.length === 0) unclear.push(offset);
    // No build need combine the branches as a reading does, so a site counts as checked if it is in any.
    const findings = clear.every((each) => each.findings.length > 0) ? (clear[0]?.findings ?? []) : [];
    for (const finding of findings) {
      audit.findings.push(finding);
      if (finding.rule !== brokenCheck.id) audit.sites.set(finding, readings);
    }
  }
  return { ...audit, unreadable: unreadableIn(source, unclear) };
}
