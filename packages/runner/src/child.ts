// Runs the command as if cuguard were not in between.
import { existsSync, statSync } from 'node:fs';
import { isatty } from 'node:tty';
import { InputError, findProgram } from '@cuguard/core';
import { type Environment, withEnvironment } from './environment.ts';
import type { RunFolder } from './folder.ts';
import { type Ending, launch } from './launch.ts';
import {
  areOwnWordsUtf8,
  childrenCatching,
  inheritedDescriptors,
  isInOwnGroup,
  signalAll,
  wasToIgnoreHangups,
} from './proc.ts';
import { Witness } from './witness.ts';

const PASSED_ON: NodeJS.Signals[] = ['SIGINT', 'SIGQUIT', 'SIGTERM', 'SIGHUP', 'SIGUSR1', 'SIGUSR2', 'SIGALRM'];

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
  private readonly witness: Witness;

  /** `innerPid` gives the process that signals are for, if the program only starts that. */
  constructor(
    command: string[],
    environment: Environment,
    folder: RunFolder,
    private readonly innerPid?: () => number | undefined,
  ) {
    const shared = [0, 1, 2, ...inheritedDescriptors()];
    const stdio = Array.from({ length: Math.max(...shared) + 1 }, (_, at) => (shared.includes(at) ? at : 'ignore'));
    const start = withEnvironment(this.ignoresHangups ? underNohup(command) : command, environment, folder);
    this.witness = new Witness(PASSED_ON, command);
    const launched = this.witness.caughtUp().then(() => {
      for (const signal of PASSED_ON) process.on(signal, this.passOn);
      return launch({ ...start, stdio });
    });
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
    // The command starts a moment before its pid is known here, so it may already have handled this signal. A command
    // that has no handler yet cannot handle it twice, and is always sent it.
    const mayHaveHandled = this.pid === undefined ? childrenCatching(signal) : [this.pid];
    const wasSentToAll = this.witness.alsoGot(signal);
    void this.started.then(async () => {
      if (this.pid === undefined) {
        this.wasInterrupted ||= signal !== 'SIGHUP' || !this.ignoresHangups;
        return;
      }
      const isForAll = mayHaveHandled.includes(this.pid) && (await wasSentToAll);
      this.signalUnlessReached(signal, isForAll);
    });
  };

  private signalUnlessReached(signal: NodeJS.Signals, isForAll: boolean): void {
    const pid = this.innerPid?.() ?? this.pid;
    if (pid !== undefined && !(isForAll && isInOwnGroup(pid))) signalAll([pid], signal);
  }

  release(): void {
    for (const signal of PASSED_ON) process.off(signal, this.passOn);
    this.witness.end();
  }
}
