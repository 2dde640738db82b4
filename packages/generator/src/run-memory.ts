// Lets a run with nothing to do end without parsing or rendering. It remembers the contents of everything that the last
// run depended on and wrote, never their times. It lives outside the project, and losing it only costs time.
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, realpathSync, statSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { cacheFolder, listFiles, ownFiles } from '@cuguard/core';
import type { Job } from './options.ts';

const LARGEST_FILE = 16 * 1024 * 1024;
const ENVIRONMENT = ['CUDAHOSTCXX', 'CXX', 'CPATH', 'CPLUS_INCLUDE_PATH', 'PATH'];

interface Stored<Result> {
  key: string;
  states: Record<string, string>;
  output: string;
  result: Result;
}

const digest = (data: string | Buffer) => createHash('sha256').update(data).digest('hex');

function stateOf(file: string): string {
  if (!existsSync(file)) return 'absent';
  const stats = statSync(file);
  return stats.isFile() && stats.size <= LARGEST_FILE
    ? `${realpathSync(file)} ${digest(readFileSync(file))}`
    : 'unreadable';
}

const stateOfAll = (files: string[]) => digest(files.map(stateOf).join());

/** No failure here may stop a run. */
function attempt<Value>(action: () => Value): Value | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}

export class RunMemory<Result> {
  private readonly states: Record<string, string> = {};
  private readonly key: string;

  constructor(private readonly job: Job) {
    const environment = job.toolkit ? ENVIRONMENT.map((name) => process.env[name]) : [];
    this.key = digest(JSON.stringify([job, environment, stateOfAll(ownFiles())]));
  }

  /** Output folders share 256 slots, so that the memory cannot grow without end. */
  private get file(): string {
    return cacheFolder('runs', `${digest(this.job.folder).slice(0, 2)}.json`);
  }

  private stateOfOutput(): string {
    const { folder } = this.job;
    return stateOfAll(listFiles(folder).map((file) => path.join(folder, file)));
  }

  readonly consult = (file: string): void => {
    if (!file.startsWith(this.job.folder + path.sep)) this.states[file] ??= attempt(() => stateOf(file)) ?? 'unknown';
  };

  /** The last run's result, if this run would come to the same and write nothing. */
  recall(): Result | undefined {
    return attempt(() => {
      const { key, states, output, result } = JSON.parse(readFileSync(this.file, 'utf8')) as Stored<Result>;
      const holds = key === this.key && Object.entries(states).every(([file, state]) => stateOf(file) === state);
      return holds && output === this.stateOfOutput() ? result : undefined;
    });
  }

  /** `isRight` is asked after the output has been read, in case another run has just replaced it. */
  remember(result: Result, isRight: () => boolean): void {
    attempt(() => {
      const stored: Stored<Result> = { key: this.key, states: this.states, output: this.stateOfOutput(), result };
      if (!isRight()) return;
      mkdirSync(path.dirname(this.file), { recursive: true });
      writeFileSync(this.file, JSON.stringify(stored));
    });
  }
}
