// unchecked-launch, and broken-check for a launch's check that is only in debug builds.
import { type Outcome, outcomeAfter } from '../analysis/after-launch.ts';
import type { LaunchSite } from '../analysis/sites.ts';
import type { Unit } from '../project/project.ts';
import type { Verdict } from './verdict.ts';

function explain({ source, body }: Unit, outcome: Exclude<Outcome, { kind: 'checked' | 'unclear' }>): string {
  switch (outcome.kind) {
    case 'cleared':
      return `is not checked, and line ${source.lineOf(body, outcome.at)} clears its error`;
    case 'blamed':
      return `is not checked before the launch on line ${source.lineOf(body, outcome.at)}, which would get the blame`;
    case 'debug':
      return `is checked only in debug builds, on line ${source.lineOf(body, outcome.at)}`;
    case 'open':
      if (outcome.partly) return 'is checked on some paths only';
      if (outcome.gap) return `is not checked here, nor after the call at ${outcome.gap}`;
      return `is not checked${outcome.waits ? ': waiting for the GPU does not report a refused launch' : ''}`;
  }
}

export function judgeLaunch(unit: Unit, site: LaunchSite): Verdict {
  const { source, body } = unit;
  const outcome = outcomeAfter(unit, site);
  if (outcome.kind === 'checked') return { site, findings: outcome.findings };
  if (outcome.kind === 'unclear') return { site, findings: [], isUnclear: true };
  const kernel = body.tokens.spell(site.kernel).slice(0, 100);
  const message = `the launch ${kernel && `of ${kernel} `}${explain(unit, outcome)}`;
  return {
    site,
    findings: [source.finding('unchecked-launch', body, site, message)],
    doubt: outcome.kind === 'cleared' ? 'the last error is cleared after it, so it may be meant to fail' : undefined,
  };
}
