import { constants } from 'node:os';
import { InputError, asCuguardError, printable } from '@cuguard/core';
import { type FenceMode, describeRun } from '@cuguard/postmortem';
import { type Outcome, runWatched } from '@cuguard/runner';
import { ExitCode } from '../exit-code.ts';
import { jsonWriter } from './run-json.ts';

export interface RunFlags {
  timeout?: string;
  keep?: string;
  json?: string;
  sanitize?: string;
  fence?: FenceMode;
  tolerate?: string[];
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

function requirePath(flag: string, value: string | undefined): void {
  if (value === '' || value === '--') throw new InputError(`${flag} needs a path after it, not "${value}"`);
}

const numberOf = (signal: string) =>
  Number(/^SIG(\d+)$/.exec(signal)?.[1] ?? constants.signals[signal as NodeJS.Signals]);

function exitCodeOf({ report, isConclusive }: Outcome): number {
  if (report.timeout_seconds !== null) return TIMED_OUT;
  if (report.signal) return 128 + numberOf(report.signal);
  if (report.exit_code) return report.exit_code;
  const hasFailures = report.failures.some(({ tolerated }) => !tolerated);
  const hasDamage = Boolean(report.fence?.damage.length);
  if (report.processes.length > 0 || hasFailures || hasDamage || report.sanitizer?.errors) return ExitCode.findings;
  return isConclusive ? ExitCode.fine : ExitCode.toolFailed;
}

export async function runCommand(command: string[], { json, timeout, ...flags }: RunFlags): Promise<number> {
  requirePath('--json', json);
  requirePath('--keep', flags.keep);
  if (flags.tolerate?.some((name) => name === '' || name === '--'))
    throw new InputError('--tolerate needs the name of a status, a call or a kernel after it');
  const writeJson = json === undefined ? undefined : jsonWriter(json);
  const outcome = await runWatched(command, { ...flags, timeout: secondsIn(timeout) });
  const { report } = outcome;
  const text = describeRun(report);
  if (text) console.error(text);
  for (const warning of report.warnings) console.error(`cuguard: warning: ${printable(warning)}`);

  let exitCode = exitCodeOf(outcome);
  try {
    await writeJson?.(report);
  } catch (error) {
    const known = asCuguardError(error);
    if (!known) throw error;
    console.error(`cuguard: ${known.message}`);
    exitCode ||= ExitCode.badInput;
  }
  const { signal, timeout_seconds: limit } = report;
  if (signal && limit === null && REPEATED_SIGNALS.includes(signal))
    process.once('beforeExit', () => process.kill(process.pid, signal));
  return exitCode;
}
