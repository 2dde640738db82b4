import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';

// This module runs from packages/core/src in the checkout, and from dist once bundled.
function findRoot(folder: string): string {
  if (existsSync(path.join(folder, 'templates', 'runtime'))) return folder;
  if (path.dirname(folder) === folder) throw new Error("cuguard's templates folder is missing; reinstall cuguard");
  return findRoot(path.dirname(folder));
}

export const packageRoot = findRoot(import.meta.dirname);

export function packageVersion(): string {
  return (JSON.parse(readFileSync(path.join(packageRoot, 'package.json'), 'utf8')) as { version: string }).version;
}

export function templatePath(...parts: string[]): string {
  return path.join(packageRoot, 'templates', ...parts);
}
