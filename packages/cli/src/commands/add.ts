import path from 'node:path';
import { asCuguardError, describeKernelTemplates } from '@cuguard/core';
import { addKernel, findTemplateDirs } from '@cuguard/scaffolder';
import { ExitCode } from '../exit-code.ts';
import { printChanges, printSteps } from '../print.ts';

export interface AddFlags {
  dryRun?: boolean;
}

/** For the help, which a mistake in the settings must not hide. */
export function describeProjectKernels(): string {
  try {
    return describeKernelTemplates(findTemplateDirs('.'));
  } catch (error) {
    const known = asCuguardError(error);
    if (!known) throw error;
    return `${describeKernelTemplates()}\nYour own are not listed: ${known.message}`;
  }
}

export async function addCommand(kernel: string, name: string, options: AddFlags): Promise<number> {
  const added = await addKernel('.', kernel, name, options.dryRun);
  const { changes, hasTest, commands, steps, whyNotGpu } = added;
  if (changes.length === 0) {
    console.log(`The project already has ${kernel} as ${name}, so there is nothing to do.`);
    return ExitCode.fine;
  }
  const root = path.relative('.', added.root) || '.';
  printChanges(root, changes);
  if (options.dryRun) return ExitCode.fine;
  if (!hasTest) {
    console.log(`\nAdded ${kernel} as ${name}. Its template has no test.`);
    return ExitCode.fine;
  }

  const heading = whyNotGpu
    ? `${whyNotGpu}\nTo build and run its test on the CPU backend:`
    : 'To build and run its test:';
  printSteps(`Added ${kernel} as ${name}. ${heading}`, root, commands);
  if (steps.length > 0) console.log();
  for (const { message, code = [] } of steps) console.log([message, ...code].join('\n  '));
  return ExitCode.fine;
}
