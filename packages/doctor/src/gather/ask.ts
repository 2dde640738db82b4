// Runs programs that may be broken or hang.
import { spawn } from 'node:child_process';
import type { Failure } from '../facts.ts';
import type { Surroundings } from './surroundings.ts';

export interface Reply {
  stdout: string;
  stderr: string;
  failure?: Failure;
}

/** Never rejects. `env` changes the environment, and what is undefined in it is removed. */
export type Ask = (program: string, args: string[], env?: NodeJS.ProcessEnv) => Promise<Reply>;

const MOST_OUTPUT = 1024 * 1024;
/** How long to keep reading once a program has ended, if something that it started holds its output open. */
const LINGER_MS = 500;

/** The line that best says what went wrong. */
function complaintIn(output: string): string | undefined {
  const lines = output.split('\n').filter((line) => line.trim() && !line.startsWith('#$ '));
  const errorAt = lines.findIndex((line) => /\berror\b.*:/i.test(line));
  return lines[Math.max(errorAt, 0)]?.trim().slice(0, 500);
}

function endGroup(leader: number | undefined): void {
  try {
    if (leader !== undefined) process.kill(-leader, 'SIGKILL');
  } catch {
    // It has ended by itself.
  }
}

function run(program: string, args: string[], env: NodeJS.ProcessEnv, within: Surroundings): Promise<Reply> {
  return new Promise((resolve) => {
    // In a group of its own, so that a wrapper script's children can be ended with it.
    const child = spawn(program, args, { env, stdio: ['ignore', 'pipe', 'pipe'], detached: true });
    const output = { stdout: '', stderr: '' };

    const finish = (failure?: Omit<Failure, 'program'>) => {
      clearTimeout(timer);
      within.signal?.removeEventListener('abort', giveUp);
      // Nothing waits for its end: a process that is stuck inside the driver cannot be killed.
      child.removeAllListeners('exit').removeAllListeners('close').unref();
      child.stdout.destroy();
      child.stderr.destroy();
      resolve({ ...output, failure: failure && { program, ...failure } });
    };
    const giveUp = () => {
      endGroup(child.pid);
      finish({ reason: `no answer in ${within.limitSeconds} s`, timedOut: true });
    };
    const ended = () => {
      if (child.exitCode === 0) finish();
      else if (child.signalCode) finish({ reason: `ended by ${child.signalCode}` });
      else finish({ reason: complaintIn(`${output.stderr}\n${output.stdout}`) ?? `exit code ${child.exitCode}` });
    };

    let timer = setTimeout(giveUp, within.limitSeconds * 1000);
    within.signal?.addEventListener('abort', giveUp);
    child.on('error', (error: NodeJS.ErrnoException) => {
      finish({ reason: `it cannot be started (${error.code ?? error.message})` });
    });
    child.on('close', ended).on('exit', () => {
      clearTimeout(timer);
      timer = setTimeout(ended, LINGER_MS);
    });
    for (const name of ['stdout', 'stderr'] as const) {
      child[name].setEncoding('utf8').on('data', (text: string) => {
        if (output[name].length < MOST_OUTPUT) output[name] += text;
      });
    }
  });
}

/** Programs keep their temporary files in `folder`, so that one that is killed leaves none behind. */
export function askWithin(within: Surroundings, folder: string | undefined): Ask {
  const usual = { ...process.env, LC_ALL: 'C', ...(folder ? { TMPDIR: folder } : {}) };
  return async (program, args, env) => {
    try {
      within.signal?.throwIfAborted();
      return await run(program, args, { ...usual, ...env }, within);
    } catch (error) {
      const { code, message } = error as NodeJS.ErrnoException;
      return { stdout: '', stderr: '', failure: { program, reason: `it cannot be started (${code ?? message})` } };
    }
  };
}

/** The version in a program's reply, which is the pattern's first group, or else why there is none. */
export function versionIn(program: string, reply: Reply, pattern: RegExp): { version?: string; failure?: Failure } {
  if (reply.failure) return { failure: reply.failure };
  const version = pattern.exec(reply.stdout)?.[1];
  return version ? { version } : { failure: { program, reason: 'its version is not in what --version prints' } };
}
