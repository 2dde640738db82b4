import type { Span } from '@cuguard/cuda-source';
import type { Call, LaunchSite } from '../analysis/sites.ts';
import type { Finding, Problem } from '../finding.ts';
import type { Unit } from '../project/project.ts';

export interface Rule {
  /** Its name in reports, comments and baselines. */
  id: string;
  level: Finding['level'];
  summary: string;
  /** Checks one function or macro. A rule that judges each call or launch gives a `Verdict` instead. */
  checkBody?: (unit: Unit) => Problem[];
}

const LONGEST_QUOTE = 100;

/** Some of a unit's code, for a message. */
export function quote({ body }: Unit, span: Span): string {
  const code = body.tokens.spell(span);
  return code.length > LONGEST_QUOTE ? `${code.slice(0, LONGEST_QUOTE)}...` : code;
}

export function findingOf({ id, level }: Rule, problem: Problem): Finding {
  const suppressed = problem.suppressions.some((ids) => ids.length === 0 || ids.includes(id));
  return { ...problem, rule: id, level, suppressed };
}

/** What one reading of a body says of a call or a launch. With no findings, it is checked. */
export interface Verdict {
  site: Call | LaunchSite;
  findings: Finding[];
  isUnclear?: boolean;
  /** Why wrapping it would be wrong, as far as the rule can tell. */
  doubt?: string | undefined;
}
