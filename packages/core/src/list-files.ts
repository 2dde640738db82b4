import { readdirSync } from 'node:fs';
import path from 'node:path';

/** The regular files below a folder, as sorted relative paths. Links are not followed. */
export function listFiles(folder: string): string[] {
  return readdirSync(folder, { withFileTypes: true })
    .flatMap((entry) => {
      if (entry.isDirectory()) return listFiles(path.join(folder, entry.name)).map((file) => `${entry.name}/${file}`);
      return entry.isFile() ? [entry.name] : [];
    })
    .sort();
}
