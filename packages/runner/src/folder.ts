// The temporary folder through which a run's processes tell what became of them. Each file is named KIND.PID.
import { mkdtempSync, readFileSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';

/** The driver writes the first two, compute-sanitizer the last, and the preloaded library the rest. */
type Kind = 'dump' | 'pipe' | 'report' | 'launches' | 'failures' | 'damage' | 'tally' | 'sanitizer';

export interface JournalEntry {
  pid: number;
  event: string;
  number: number;
}

export class RunFolder {
  readonly path: string;

  constructor() {
    // The driver expands a % in a path, and LD_PRELOAD is split at spaces and colons.
    const parent = path.resolve(tmpdir());
    this.path = mkdtempSync(path.join(/^[^%: ]{1,200}$/.test(parent) ? parent : '/tmp', 'cuguard-run-'));
    writeFileSync(this.journalFile, '');
  }

  /** Each line is PID EVENT NUMBER. */
  get journalFile(): string {
    return path.join(this.path, 'journal');
  }

  file(kind: Kind, pid: number | '%p'): string {
    return path.join(this.path, `${kind}.${pid}`);
  }

  pidsWith(kind: Kind): number[] {
    return readdirSync(this.path)
      .filter((name) => name.startsWith(`${kind}.`))
      .map((name) => Number(name.slice(kind.length + 1)))
      .filter(Number.isInteger);
  }

  journal(): JournalEntry[] {
    const lines = readFileSync(this.journalFile, 'utf8').matchAll(/^(\d+) (\w+) (\d+)$/gm);
    return [...lines].map(([, pid, event = '', number]) => ({ pid: Number(pid), event, number: Number(number) }));
  }

  firstEntry(event: string): JournalEntry | undefined {
    return this.journal().find((entry) => entry.event === event);
  }

  remove(): void {
    rmSync(this.path, { recursive: true, force: true, maxRetries: 3 });
  }
}
