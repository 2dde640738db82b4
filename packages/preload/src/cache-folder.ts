import { homedir } from 'node:os';
import path from 'node:path';

/** A path among the files that cuguard keeps for this user, and can always make again. */
export function cacheFolder(...parts: string[]): string {
  const { XDG_CACHE_HOME: chosen = '' } = process.env;
  return path.join(path.isAbsolute(chosen) ? chosen : path.join(homedir(), '.cache'), 'cuguard', ...parts);
}
