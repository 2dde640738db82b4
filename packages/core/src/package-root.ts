import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { listFiles } from './list-files.ts';

// This module runs from packages/core/src in the checkout, and from dist once bundled.
function findRoot(folder: string): string {
  if (existsSync(path.join(folder, 'templates', 'generated'))) return folder;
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

/** The folders of the C++ runtime that the user's files are made from. */
export const RUNTIME_FOLDERS = ['include', 'src', 'cpu', 'cmake'];

export function runtimePath(...parts: string[]): string {
  return path.join(packageRoot, 'packages/runtime', ...parts);
}

/** The files that decide what cuguard generates. One of them changes whenever cuguard is upgraded or rebuilt. */
export function ownFiles(): string[] {
  const folders = [
    'dist',
    ...RUNTIME_FOLDERS.map((each) => `packages/runtime/${each}`),
    'templates/generated',
    'packages/catalog/snapshot',
  ].map((folder) => path.join(packageRoot, folder));
  const files = folders
    .filter((folder) => existsSync(folder))
    .flatMap((folder) => listFiles(folder).map((file) => path.join(folder, file)));
  return [path.join(packageRoot, 'package.json'), ...files.filter((file) => !/\.(wasm|LICENSE)$/.test(file))];
}
