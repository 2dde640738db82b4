import { statSync } from 'node:fs';
import { constants } from 'node:os';
import path from 'node:path';
import { InputError, applyPlan, describeFile, isWritable, printable, readText } from '@cuguard/core';
import { describeRun, isRunReport } from '@cuguard/postmortem';
import { type Outcome, runWatched } from '@cuguard/runner';
import { ExitCode } from '../exit-code.ts';

export interface RunFlags {
  timeout?: string;
  keep?: string;
  json?: string;
  sanitize?: string;
}

const LONGEST_TIMEOUT = 2_000_000;
/** As timeout(1) gives. */
const TIMED_OUT = 124;
/** A shell stops its loop only if the command died of these, and none of them leaves a core file. */
const REPEATED_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'];

function secondsIn(text: string | undefined): number | undefined {
  const seconds = text === undefined ? undefined : Number(text);
  if (seconds === undefined || (seconds > 0 && seconds <= LONGEST_TIMEOUT)) return seconds;
  throw new InputError(`--timeout takes seconds, above 0 and up to ${LONGEST_TIMEOUT}, not ${JSON.stringify(text)}`);
}

/** Before the command starts, since it may take hours. */
function requireReplaceable(file: string): void {
  const name = describeFile(file);
  if (!isWritable(file)) throw new InputError(`cannot write ${name}: its folder is missing, or it is read-only`);
  const text = statSync(file, { throwIfNoEntry: false }) ? readText(file, 64) : '';
  if (text !== '' && !isRunReport(text))
    throw new InputError(`${name} is not the report of an earlier run, so --json will not replace it`);
}

function exitCodeOf({ report, isConclusive }: Outcome): number {
  if (report.timed_out_after !== null) return TIMED_OUT;
  if (report.signal) return 128 + constants.signals[report.signal as NodeJS.Signals];
  if (report.exit_code) return report.exit_code;
  if (report.processes.length > 0 || report.sanitizer?.errors) return ExitCode.findings;
  return isConclusive ? ExitCode.fine : ExitCode.toolFailed;
}

export async function runCommand(command: string[], { json, timeout, ...flags }: RunFlags): Promise<number> {
  const file = json === undefined || json === '-' ? undefined : path.resolve(json);
  if (file) requireReplaceable(file);
  const outcome = await runWatched(command, { ...flags, timeout: secondsIn(timeout) });
  const { report } = outcome;
  const text = describeRun(report);
  if (text) console.error(text);
  for (const warning of report.warnings) console.error(`cuguard: warning: ${printable(warning)}`);

  const content = JSON.stringify(report, undefined, 2);
  if (json === '-') console.log(content);
  if (file) applyPlan({ root: '.', changes: [{ action: 'update', path: file, content: `${content}\n` }] });
  const { signal, timed_out_after: limit } = report;
  if (signal && limit === null && REPEATED_SIGNALS.includes(signal))
    process.once('beforeExit', () => process.kill(process.pid, signal));
  return exitCodeOf(outcome);
}
