// Tells whether a signal was meant for cuguard alone. One that is sent to a whole job, as by Ctrl-C, timeout(1) or a
// scheduler, reaches the command by itself, and must not be passed on as well. A signal does not say to whom it was
// sent, so a shell stands beside the command, in the same process group, and says which signals it gets.
import { type ChildProcessByStdio, spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import type { Readable, Writable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';

/** A scheduler signals a job's processes one after another. */
const MILLISECONDS_FOR_SENDER = 50;

/** On a busy machine, Node hears of its own signal well after the shell has told of the same one. */
const MILLISECONDS_FOR_MATCH = 1000;

/** It answers each line with a full stop, once its traps have run. A trap makes `read` fail, as the end of input does. */
const scriptFor = (signals: string[]) => `
  for name in ${signals.map((signal) => signal.slice(3)).join(' ')}; do trap "echo SIG$name; trapped=1" $name; done
  while :; do trapped=; if read -r line; then echo .; elif [ -z "$trapped" ]; then exit; fi; done`;

export class Witness {
  private readonly shell: ChildProcessByStdio<Writable, Readable, null>;
  private readonly lastSeen = new Map<string, { at: number; isMatched: boolean }>();
  private readonly waiting: (() => void)[] = [];
  private hasEnded = false;

  /** It has the command's words too, so that `pkill -f` finds both or neither. */
  constructor(signals: NodeJS.Signals[], command: string[]) {
    this.shell = spawn('/bin/sh', ['-c', scriptFor(signals), ...command], {
      env: {},
      stdio: ['pipe', 'pipe', 'ignore'],
    });
    createInterface(this.shell.stdout).on('line', (line) => {
      if (line === '.') this.waiting.shift()?.();
      else this.lastSeen.set(line, { at: performance.now(), isMatched: false });
    });
    const end = () => {
      this.hasEnded = true;
      for (const answer of this.waiting.splice(0)) answer();
    };
    this.shell.on('error', end).on('close', end).stdin.on('error', end);
  }

  /** Settles once the shell has set its traps, and has told of every signal so far. */
  caughtUp(): Promise<void> {
    return new Promise((resolve) => {
      if (this.hasEnded) {
        resolve();
      } else {
        this.waiting.push(resolve);
        this.shell.stdin.write('\n');
      }
    });
  }

  /** To be called as cuguard gets the signal. */
  async alsoGot(signal: NodeJS.Signals): Promise<boolean> {
    const gotAt = performance.now();
    await sleep(MILLISECONDS_FOR_SENDER);
    await this.caughtUp();
    const seen = this.lastSeen.get(signal);
    if (!seen) return false;
    // The shell prints one line for two signals that come together. So a line that has been matched to one of
    // cuguard's signals can match another, but only if that one came right after it.
    const limit = seen.isMatched ? MILLISECONDS_FOR_SENDER : MILLISECONDS_FOR_MATCH;
    if (gotAt - seen.at > limit) return false;
    seen.isMatched = true;
    return true;
  }

  end(): void {
    this.shell.kill('SIGKILL');
  }
}
