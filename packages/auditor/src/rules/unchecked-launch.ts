import { outcomeWithin } from '../analysis/after-launch.ts';
import { centralCheckOf } from '../analysis/callers.ts';
import type { Gap } from '../analysis/leads.ts';
import type { LaunchSite } from '../analysis/sites.ts';
import type { Outcome } from '../analysis/walk.ts';
import type { Unit } from '../project/project.ts';
import { asBrokenChecks } from './broken-check.ts';
import { type Rule, type Verdict, findingOf, quote } from './rule.ts';

export const uncheckedLaunch: Rule = {
  id: 'unchecked-launch',
  level: 'error',
  summary: 'Nothing checks whether a kernel launch was refused.',
};

const MOST_PLACES = 4;

/** Names the first calls on a way that has no check, and the first place where a function or functor is a value. */
function describeWay(way: Gap[]): string {
  const calls = [...new Set(way.filter(({ kind }) => kind === 'call').map(({ place }) => place))];
  const value =
    way.at(-1)?.kind === 'value' && way.find((_, index) => way.slice(index).every(({ kind }) => kind === 'value'));
  const places = calls.slice(0, MOST_PLACES).join(', ') + (calls.length > MOST_PLACES ? ' and further up' : '');
  return [
    way.length > 0 ? 'is not checked here' : 'is not checked',
    calls.length > 0 && `nor after the ${calls.length > 1 ? 'calls' : 'call'} at ${places}`,
    value && `and the use at ${value.place} cannot be followed to a check`,
  ]
    .filter(Boolean)
    .join(', ');
}

function explain(
  { source, body }: Unit,
  outcome: Exclude<Outcome, { kind: 'checked' | 'unclear' }>,
  way: Gap[],
): string {
  switch (outcome.kind) {
    case 'cleared':
      return `is not checked, and line ${source.lineOf(body, outcome.at)} clears its error`;
    case 'blamed':
      return `is not checked before the launch on line ${source.lineOf(body, outcome.at)}, which would get the blame`;
    case 'optional':
      return `is checked only ${outcome.when}, on line ${source.lineOf(body, outcome.at)}`;
    case 'other-thread':
      return 'is not checked in its parallel region, and each thread has a last error of its own';
    case 'open':
      if (outcome.partly) return 'is checked on some paths only';
      return outcome.waits ? 'is not checked: waiting for the GPU does not report a refused launch' : describeWay(way);
  }
}

export function judgeLaunch(unit: Unit, site: LaunchSite): Verdict {
  const { source, body } = unit;
  const outcome = outcomeWithin(unit, site);
  if (outcome.kind === 'checked') return { site, findings: asBrokenChecks(outcome.flaws) };
  if (outcome.kind === 'unclear') return { site, findings: [], isUnclear: true };
  const central = outcome.kind === 'open' || outcome.kind === 'optional' ? centralCheckOf(unit, site) : undefined;
  if (central?.isChecked) return { site, findings: asBrokenChecks(central.flaws) };
  const kernel = quote(unit, site.kernel);
  const message = `the launch ${kernel && `of ${kernel} `}${explain(unit, outcome, central?.way ?? [])}`;
  return {
    site,
    findings: [findingOf(uncheckedLaunch, source.problem(body, site, message))],
    doubt: outcome.kind === 'cleared' ? 'the last error is cleared after it, so it may be meant to fail' : undefined,
  };
}
