// Puts the findings of one or more logs in order, with the earliest cause first.
import { type Role, roleOf } from '../status/role.ts';
import { areTwins } from '../status/table.ts';
import type { Finding } from './findings.ts';

const CERTAINTY = { name: 2, description: 1, number: 0 };

/** Of the accounts of a fault, cuguard's own says most. A status says only that there was one. */
const DETAIL = { guard: 2, diagnosis: 1, status: 0 };

const WEIGHT: Record<Role, number> = { fault: 3, failure: 2, library: 2, effect: 1, notice: 0 };

function roleOfFinding(finding: Finding): Role {
  if (finding.kind === 'guard') return finding.leftContext ? 'failure' : 'fault';
  return finding.kind === 'status' ? roleOf(finding.statuses[0]) : finding.role;
}

export const isFault = (finding: Finding) => roleOfFinding(finding) === 'fault';

function areRepeats(left: Finding, right: Finding): boolean {
  if (left.kind === 'status' && right.kind === 'status') {
    return left.statuses.some((status) => right.statuses.some((other) => areTwins(status, other)));
  }
  if (left.kind === 'diagnosis' && right.kind === 'diagnosis') return left.title === right.title;
  return left.kind === 'guard' && right.kind === 'guard';
}

/** A repeated status keeps its first place, and the most certain evidence for it. */
function withoutRepeats(findings: Finding[]): Finding[] {
  const distinct: Finding[] = [];
  for (const finding of findings) {
    const index = distinct.findIndex((other) => areRepeats(other, finding));
    const earlier = distinct[index];
    if (!earlier) distinct.push(finding);
    else if (finding.kind === 'status' && earlier.kind === 'status' && CERTAINTY[finding.by] > CERTAINTY[earlier.by]) {
      distinct[index] = { ...finding, place: earlier.place };
    }
  }
  return distinct;
}

/**
 * Takes findings in the order of the logs. Returns the first failure, if it came before any fault; then the faults,
 * the most detailed first; then the rest. Findings of equal rank keep their order.
 */
export function rankFindings(findings: Finding[]): Finding[] {
  const distinct = withoutRepeats(findings);
  const faults = distinct.filter(isFault).sort((left, right) => DETAIL[right.kind] - DETAIL[left.kind]);
  const beforeFaults = faults.length > 0 ? distinct.slice(0, distinct.findIndex(isFault)) : [];
  const earlier = beforeFaults.find((finding) => roleOfFinding(finding) === 'failure');
  const rest = distinct
    .filter((finding) => finding !== earlier && !isFault(finding))
    .sort((left, right) => WEIGHT[roleOfFinding(right)] - WEIGHT[roleOfFinding(left)]);
  return [...(earlier ? [earlier] : []), ...faults, ...rest];
}
