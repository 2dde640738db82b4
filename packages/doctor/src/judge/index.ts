// From facts to problems. Nothing in this folder reads the machine.
import type { Facts } from '../facts.ts';
import type { DriverProblem, Problem } from '../problems.ts';
import { judgeArchitectures } from './architectures.ts';
import { judgeDriverAge, judgeGpus, whyUnusable } from './driver.ts';
import { type Machine, machineOf } from './machine.ts';
import { judgeCMake, judgeToolkit } from './tools.ts';
import { judgeVariables } from './variables.ts';

export interface Diagnosis {
  facts: Facts;
  machine: Machine;
  /** Errors come first. */
  problems: Problem[];
}

/** What kept the driver from being checked in full. An unusable driver explains these, and has its own finding. */
function judgeGaps({ driver: { whyNotAsked, smi } }: Facts, unusable: DriverProblem | undefined): Problem[] {
  const problems: Problem[] = [];
  if (unusable) return problems;
  if (whyNotAsked) problems.push({ id: 'driver-not-asked', severity: 'warning', reason: whyNotAsked });
  if (smi?.failure) problems.push({ id: 'program-failed', severity: 'warning', failure: smi.failure });
  return problems;
}

export function diagnose(facts: Facts): Diagnosis {
  const machine = machineOf(facts);
  const unusable = whyUnusable(facts, machine);
  const found: Problem[] = [
    ...(unusable ? [{ ...unusable, severity: 'error' as const }] : []),
    ...judgeGaps(facts, unusable),
    ...judgeDriverAge(facts, machine),
    ...judgeGpus(machine),
    ...judgeToolkit(facts),
    ...judgeCMake(facts),
    ...judgeArchitectures(facts, machine, unusable !== undefined),
    ...judgeVariables(facts.environment),
  ];
  const problems = ['error', 'warning'].flatMap((wanted) => found.filter(({ severity }) => severity === wanted));
  return { facts, machine, problems };
}

export function hasErrors({ problems }: Diagnosis): boolean {
  return problems.some(({ severity }) => severity === 'error');
}
