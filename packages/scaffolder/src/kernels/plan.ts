import { lstatSync, statSync } from 'node:fs';
import path from 'node:path';
import { InputError, type OutputFile, type Plan, describeFile } from '@cuguard/core';
import { normalise } from '@cuguard/generator';
import type { Project } from '../find-project.ts';
import { readIfText } from '../read-if-text.ts';
import { sourcesBelow } from '../sources.ts';
import { findDeclaration, findNamesake } from './clashes.ts';
import { renderKernel } from './render.ts';

/** Whether anything has this name, even a broken link. */
const isTaken = (file: string) => lstatSync(file, { throwIfNoEntry: false }) !== undefined;

function requireKind(file: string, kind: 'file' | 'folder'): void {
  if (!isTaken(file)) return;
  const stats = statSync(file, { throwIfNoEntry: false });
  if (kind === 'file' ? stats?.isFile() : stats?.isDirectory()) return;
  throw new InputError(`${describeFile(file)} exists and is not a ${kind}, so nothing was written`);
}

export interface KernelPlan extends Plan {
  hasTest: boolean;
}

/** The files that add a kernel template to a project. It only ever creates files, and none if all are there. */
export async function planKernel(project: Project, kernel: string, name: string): Promise<KernelPlan> {
  const { root, prefix, out, layout, kernelTemplateDirs } = project;
  const { header, test, support, globals } = renderKernel(kernel, name, prefix, layout, kernelTemplateDirs);
  const files = [header, ...(test ? [test] : []), ...support];
  const placeOf = (file: OutputFile) => path.join(root, file.path);
  for (const file of files) {
    requireKind(path.dirname(placeOf(file)), 'folder');
    requireKind(placeOf(file), 'file');
  }
  const missing = files.filter((file) => !isTaken(placeOf(file)));

  const clashOf = (file: OutputFile) => {
    if (missing.includes(file)) return findNamesake(placeOf(file));
    const isSame = normalise(readIfText(placeOf(file)) ?? '') === normalise(file.content);
    return isSame ? undefined : `${describeFile(placeOf(file))} already exists, with other contents`;
  };
  const neighbours = () =>
    sourcesBelow(path.dirname(placeOf(header)), [path.join(root, out, prefix), ...kernelTemplateDirs]);
  const clash =
    clashOf(header) ??
    (test && clashOf(test)) ??
    (missing.includes(header) ? await findDeclaration(neighbours(), globals) : undefined);
  if (clash) {
    throw new InputError(`cannot add ${kernel} as ${name}: ${clash}. Nothing was written. Choose another name.`);
  }
  return { root, changes: missing.map((file) => ({ action: 'create', ...file })), hasTest: test !== undefined };
}
