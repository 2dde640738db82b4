import { type SpawnSyncOptions, type SpawnSyncReturns, spawnSync } from 'node:child_process';
import path from 'node:path';
import which from 'which';
import { ToolError, describeSystemError } from './errors.ts';

/** A program and its arguments. No shell ever sees them. */
export interface Command {
  program: string;
  args: string[];
  cwd?: string;
  /** Its standard input, where its output is captured. */
  input?: string;
}

/** The absolute path of an executable, given its path or a name to look up on PATH. */
export function findProgram(name: string): string | undefined {
  const found = which.sync(name, { nothrow: true });
  return found ? path.resolve(found) : undefined;
}

function spawn({ program, args, cwd }: Command, options: SpawnSyncOptions): SpawnSyncReturns<string> {
  const result = spawnSync(program, args, { ...options, cwd, encoding: 'utf8' });
  // A program that fails before it has read its input breaks the pipe, and its own words say more.
  if (result.error && (result.error as NodeJS.ErrnoException).code !== 'EPIPE') {
    throw new ToolError(`cannot run ${program}: ${describeSystemError(result.error) ?? result.error.message}`);
  }
  return result;
}

/** Runs a command for its standard output. `purpose` completes the sentence "PROGRAM could not ...". */
export function captureOutput(command: Command, purpose: string): string {
  const result = spawn(command, { input: command.input ?? '', maxBuffer: 256 * 1024 * 1024 });
  if (result.status === 0) return result.stdout;
  const said = result.stderr.trim() || `It ended with ${result.signal ?? `exit code ${result.status}`}.`;
  const shown = said.split('\n').slice(0, 20).join('\n  ');
  throw new ToolError(`${command.program} could not ${purpose}:\n  ${shown}`);
}

/** Runs a command on this process's own terminal, and gives its exit code or the signal that ended it. */
export function runCommand(command: Command): number | NodeJS.Signals {
  const result = spawn(command, { stdio: 'inherit' });
  return result.signal ?? result.status ?? 1;
}
