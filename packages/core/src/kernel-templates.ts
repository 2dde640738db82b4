// This is in core so that the command's help can list the kernels without loading what renders them.
import { existsSync, readdirSync, statSync } from 'node:fs';
import path from 'node:path';
import { describeFile } from './describe-file.ts';
import { InputError } from './errors.ts';
import { templatePath } from './package-root.ts';
import { UnreadableFile, readText } from './read-text.ts';

export const TEMPLATE_HEADER = 'NAME.cuh';

const isFolder = (file: string) => existsSync(file) && statSync(file).isDirectory();

function kernelsIn(folder: string): string[] {
  const named = `kernelTemplateDirs names ${describeFile(folder)}, which`;
  if (!isFolder(folder)) throw new InputError(`${named} is not a folder`);
  if (existsSync(path.join(folder, TEMPLATE_HEADER)))
    throw new InputError(`${named} is one template. Name the folder that holds it.`);
  return readdirSync(folder).filter((name) => !name.startsWith('.') && isFolder(path.join(folder, name)));
}

/** The folder of each kernel template, sorted by name. The first of `kernelTemplateDirs` to have a name wins, and ours last. */
export function findKernelTemplates(kernelTemplateDirs: string[] = []): Map<string, string> {
  const found = [templatePath('kernels'), ...kernelTemplateDirs.toReversed()].flatMap((folder) =>
    kernelsIn(folder).map((name) => [name, path.join(folder, name)] as const),
  );
  return new Map(found.sort(([left], [right]) => left.localeCompare(right, 'en')));
}

/** The names of our own templates. */
export function kernelTemplates(): string[] {
  return [...findKernelTemplates().keys()];
}

/** From the first line of the header in a template's folder. */
export function summaryOfKernel(folder: string): string {
  try {
    return /^\/\/+ *(.*)/.exec(readText(path.join(folder, TEMPLATE_HEADER), 1))?.[1] ?? '';
  } catch (error) {
    if (error instanceof UnreadableFile) return `Its ${TEMPLATE_HEADER} cannot be read: ${error.reason}.`;
    throw error;
  }
}

/** A line for each kernel template: its name, the summary on the first line of its header, and a user's folder. */
export function describeKernelTemplates(kernelTemplateDirs: string[] = []): string {
  const kernels = [...findKernelTemplates(kernelTemplateDirs)];
  const width = Math.max(...kernels.map(([name]) => name.length));
  return kernels
    .map(([name, folder]) => {
      const origin = folder === templatePath('kernels', name) ? '' : `(${describeFile(folder)})`;
      return `  ${name.padEnd(width)}  ${`${summaryOfKernel(folder)} ${origin}`.trim()}`;
    })
    .join('\n');
}
