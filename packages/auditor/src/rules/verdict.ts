import type { Call, LaunchSite } from '../analysis/sites.ts';
import type { Finding } from '../finding.ts';

/** What one reading of a body says of a call or a launch. With no findings, it is checked. */
export interface Verdict {
  site: Call | LaunchSite;
  findings: Finding[];
  isUnclear?: boolean;
  /** Why wrapping it would be wrong, as far as the rule can tell. */
  doubt?: string | undefined;
}
