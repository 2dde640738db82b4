// Runs the command as if cuguard were not in between.
import { existsSync, statSync } from 'node:fs';
import { isatty } from 'node:tty';
import { InputError, findProgram } from '@cuguard/core';
import { type Ending, launch } from './launch.ts';
import { areOwnWordsUtf8, inheritedDescriptors, isInForeground, signalAll, wasToIgnoreHangups } from './proc.ts';

const FROM_KEYBOARD: NodeJS.Signals[] = ['SIGINT', 'SIGQUIT'];
const PASSED_ON: NodeJS.Signals[] = [...FROM_KEYBOARD, 'SIGTERM', 'SIGHUP', 'SIGUSR1', 'SIGUSR2', 'SIGALRM'];

export function requireRunnable([name = '']: string[]): void {
  if (!areOwnWordsUtf8()) throw new InputError('cannot pass on a word that is not UTF-8. Put the command in a script.');
  if (findProgram(name)) return;
  const isHere = existsSync(name);
  let cause = name.includes('/') ? 'there is no such file' : 'it is not on PATH';
  if (isHere && statSync(name).isDirectory()) cause = 'it is a folder';
  else if (isHere) cause = name.includes('/') ? 'it is not executable' : `${cause}. For the file here, write ./${name}`;
  throw new InputError(`cannot run ${name || 'an empty word'}: ${cause}`);
}

/** nohup would take a terminal's streams away, and it has done so already if it started cuguard. */
function underNohup(command: string[]): string[] {
  const nohup = [0, 1, 2].some(isatty) ? undefined : findProgram('nohup');
  return nohup ? [nohup, '--', ...command] : command;
}

export class Child {
  readonly ended: Promise<Ending>;
  /** Undefined once it has ended, and its number may be another's. */
  pid: number | undefined;
  /** Whether a signal came when there was no longer a command to give it to. */
  wasInterrupted = false;
  /** Settles whether or not it could be started. */
  readonly started: Promise<unknown>;
  private readonly ignoresHangups = wasToIgnoreHangups();

  /** `innerPid` gives the process that signals are for, if the program only starts that. */
  constructor(
    command: string[],
    env: NodeJS.ProcessEnv,
    private readonly innerPid?: () => number | undefined,
  ) {
    const shared = [0, 1, 2, ...inheritedDescriptors()];
    const stdio = Array.from({ length: Math.max(...shared) + 1 }, (_, at) => (shared.includes(at) ? at : 'ignore'));
    for (const signal of PASSED_ON) process.on(signal, this.passOn);
    const launched = launch({ command: this.ignoresHangups ? underNohup(command) : command, env, stdio });
    this.started = launched.then(
      ({ pid }) => (this.pid = pid),
      () => undefined,
    );
    this.ended = launched.then(
      ({ ended }) => ended.finally(() => (this.pid = undefined)),
      (error: unknown) => {
        const isMissing = (error as NodeJS.ErrnoException).code === 'ENOENT';
        const cause = isMissing ? 'its interpreter is missing, or its #! line ends in CRLF' : (error as Error).message;
        throw new InputError(`cannot run ${command[0]}: ${cause}`);
      },
    );
  }

  private readonly passOn = (signal: NodeJS.Signals): void => {
    void this.started.then(() => {
      if (this.pid === undefined) this.wasInterrupted ||= signal !== 'SIGHUP' || !this.ignoresHangups;
      // A terminal sends its keys to the command as well, and a second Ctrl-C often means "at once".
      else if (!FROM_KEYBOARD.includes(signal) || !isInForeground()) signalAll([this.innerPid?.() ?? this.pid], signal);
    });
  };

  release(): void {
    for (const signal of PASSED_ON) process.off(signal, this.passOn);
  }
}
