import { existsSync } from 'node:fs';
import { InputError, applyPlan, ownFiles, readText } from '@cuguard/core';

const escape = (file: string) => file.replace(/[ \t#:]/g, '\\$&').replaceAll('$', '$$$$');

export function requireOwnDepfile(file: string): void {
  if (file === '') throw new InputError('--depfile needs the name of a file');
  if (existsSync(file) && !/^(\S|\\ )+: \\\n {2}\//.test(readText(file, 16))) {
    throw new InputError(`--depfile would overwrite ${file}, which cuguard did not write`);
  }
}

/** A Make rule by which `file` depends on the inputs. It is written even if nothing changed, so it is its own stamp. */
export function writeDepfile(file: string, inputs: string[]): void {
  const prerequisites = [...inputs, ...ownFiles()].map(escape);
  // With a rule of its own, a file that has been deleted is a reason to run again, not an error.
  const content = `${[`${escape(file)}:`, ...prerequisites].join(' \\\n  ')}\n${prerequisites.map((each) => `${each}:\n`).join('')}`;
  applyPlan({ root: '.', changes: [{ action: 'update', path: file, content }] });
}
