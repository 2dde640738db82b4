// What `cuguard run` leaves behind: a dump, or its own report.
import { describeStops } from './dump/describe.ts';
import { readDump } from './dump/read.ts';
import type { Explanation } from './explanation.ts';
import { describeRun } from './run/describe.ts';
import { parseRunReport } from './run/parse.ts';

export function explainFault(input: { file: string } | { source: string; text: string }): Explanation {
  if ('file' in input) {
    const { stops, warnings } = readDump(input.file);
    return { text: describeStops(stops), warnings };
  }
  const run = parseRunReport(input.source, input.text);
  const ending = run.signal ?? `exit code ${run.exit_code}`;
  return {
    text: describeRun(run) || `The run saw no GPU fault. Its command ended with ${ending}.`,
    warnings: run.warnings,
  };
}
