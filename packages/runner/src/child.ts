// Runs the command as if cuguard were not in between.
import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, statSync } from 'node:fs';
import { InputError, findProgram } from '@cuguard/core';
import { inheritedDescriptors, isInForeground, signalAll } from './proc.ts';

const FROM_KEYBOARD: NodeJS.Signals[] = ['SIGINT', 'SIGQUIT'];
const PASSED_ON: NodeJS.Signals[] = [...FROM_KEYBOARD, 'SIGTERM', 'SIGHUP', 'SIGUSR1', 'SIGUSR2', 'SIGALRM'];

export interface Ending {
  code: number | null;
  signal: NodeJS.Signals | null;
}

export function requireProgram(name: string): void {
  if (findProgram(name)) return;
  const isHere = existsSync(name);
  let cause = name.includes('/') ? 'there is no such file' : 'it is not on PATH';
  if (isHere && statSync(name).isDirectory()) cause = 'it is a folder';
  else if (isHere) cause = name.includes('/') ? 'it is not executable' : `${cause}. For the file here, write ./${name}`;
  throw new InputError(`cannot run ${name || 'an empty word'}: ${cause}`);
}

export class Child {
  readonly ended: Promise<Ending>;
  /** Whether a signal came when there was no longer a command to give it to. */
  wasInterrupted = false;
  private readonly process: ChildProcess;

  /** `innerPid` gives the process that signals are for, if the program only starts that. */
  constructor(
    [program = '', ...args]: string[],
    env: NodeJS.ProcessEnv,
    private readonly innerPid?: () => number | undefined,
  ) {
    const shared = [0, 1, 2, ...inheritedDescriptors()];
    const stdio = Array.from({ length: Math.max(...shared) + 1 }, (_, at) => (shared.includes(at) ? at : 'ignore'));
    for (const signal of PASSED_ON) process.on(signal, this.passOn);
    this.process = spawn(program, args, { env, stdio });
    this.ended = once(this.process, 'exit').then(
      () => ({ code: this.process.exitCode, signal: this.process.signalCode }),
      (error: unknown) => {
        const isMissing = (error as NodeJS.ErrnoException).code === 'ENOENT';
        const cause = isMissing ? 'its interpreter is missing, or its #! line ends in CRLF' : (error as Error).message;
        throw new InputError(`cannot run ${program}: ${cause}`);
      },
    );
  }

  /** Undefined once it has ended, and its number may be another's. */
  get pid(): number | undefined {
    return this.process.exitCode === null && this.process.signalCode === null ? this.process.pid : undefined;
  }

  private readonly passOn = (signal: NodeJS.Signals): void => {
    if (this.pid === undefined) this.wasInterrupted = true;
    // A terminal sends its keys to the command as well, and a second Ctrl-C often means "at once".
    else if (!FROM_KEYBOARD.includes(signal) || !isInForeground()) signalAll([this.innerPid?.() ?? this.pid], signal);
  };

  release(): void {
    for (const signal of PASSED_ON) process.off(signal, this.passOn);
  }
}
