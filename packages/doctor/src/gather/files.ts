// A file that cannot be read is a fact that is not known, and never a reason to stop.
import { readFileSync, readdirSync, realpathSync, statSync } from 'node:fs';

const LARGEST_BYTES = 16 * 1024 * 1024;

function attempt<Result>(action: () => Result): Result | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}

export function textOf(file: string): string | undefined {
  const stats = attempt(() => statSync(file));
  return stats?.isFile() && stats.size <= LARGEST_BYTES ? attempt(() => readFileSync(file, 'utf8')) : undefined;
}

export function namesIn(folder: string): string[] {
  return attempt(() => readdirSync(folder).sort()) ?? [];
}

export function realPathOf(file: string): string {
  return attempt(() => realpathSync(file)) ?? file;
}
