import path from 'node:path';
import { applyPlan } from '@cuguard/core';
import { findProject, howToTest, planKernel } from '@cuguard/scaffolder';
import { ExitCode } from '../exit-code.ts';
import { printChanges, printSteps } from '../print.ts';

export interface AddOptions {
  dryRun?: boolean;
}

export async function addCommand(kernel: string, name: string, options: AddOptions): Promise<number> {
  const project = findProject('.');
  const plan = await planKernel(project, kernel, name);
  if (plan.changes.length === 0) {
    console.log(`The project already has ${kernel} as ${name}, so there is nothing to do.`);
    return ExitCode.fine;
  }
  if (!options.dryRun) applyPlan(plan);
  const root = path.relative('.', project.root) || '.';
  printChanges(root, plan.changes);
  if (options.dryRun) return ExitCode.fine;

  const { commands, cmakeLines } = howToTest(project, name);
  printSteps(`Added ${kernel} as ${name}. To build and run its test:`, root, commands);
  if (cmakeLines.length > 0) {
    console.log(
      [`\nTo make it a CTest test, add to ${path.join(root, 'CMakeLists.txt')}:`, ...cmakeLines].join('\n  '),
    );
  }
  return ExitCode.fine;
}
