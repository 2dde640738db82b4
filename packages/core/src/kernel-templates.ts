// This is in core so that the command's help can list the kernels without loading what renders them.
import { readFileSync, readdirSync } from 'node:fs';
import { templatePath } from './package-root.ts';

export function kernelTemplates(): string[] {
  return readdirSync(templatePath('kernels'), { withFileTypes: true })
    .filter((entry) => entry.isDirectory())
    .map(({ name }) => name)
    .sort();
}

/** A line for each kernel template: its name, and the summary on the first line of its header. */
export function describeKernelTemplates(): string {
  const kernels = kernelTemplates();
  const width = Math.max(...kernels.map(({ length }) => length));
  const summaryOf = (kernel: string) =>
    /^\/\/ (.*)/.exec(readFileSync(templatePath('kernels', kernel, 'NAME.cuh'), 'utf8'))?.[1];
  return kernels.map((kernel) => `  ${kernel.padEnd(width)}  ${summaryOf(kernel) ?? ''}`).join('\n');
}
