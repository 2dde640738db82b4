import type { Problem, Severity } from '../problems.ts';
import { ARCHITECTURE_WORDING } from './architectures.ts';
import { DRIVER_WORDING } from './driver.ts';
import type { Wording, Words } from './phrases.ts';
import { TOOL_WORDING } from './tools.ts';
import { VARIABLE_WORDING } from './variables.ts';

export interface Finding {
  id: Problem['id'];
  severity: Severity;
  message: string;
  remedy: string;
}

const WORDING: Wording<Problem> = { ...DRIVER_WORDING, ...TOOL_WORDING, ...ARCHITECTURE_WORDING, ...VARIABLE_WORDING };

export const FINDING_IDS = Object.keys(WORDING);

export function findingOf(problem: Problem): Finding {
  // TypeScript cannot follow that a problem's id picks the function for that problem.
  const [message, remedy] = (WORDING[problem.id] as (problem: Problem) => Words)(problem);
  return { id: problem.id, severity: problem.severity, message, remedy };
}
