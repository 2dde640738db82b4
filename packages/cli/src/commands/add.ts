import path from 'node:path';
import { applyPlan, asCuguardError, describeKernelTemplates } from '@cuguard/core';
import { findProject, findTemplateDirs, howToTest, planKernel, whyNotGpu } from '@cuguard/scaffolder';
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
  if (!plan.hasTest) {
    console.log(`\nAdded ${kernel} as ${name}. Its template has no test.`);
    return ExitCode.fine;
  }

  const reason = whyNotGpu();
  const { commands, cmakeLines, callsGenerate, cpuChanges } = howToTest(project, name, reason ? 'cpu' : 'default');
  const heading = reason ? `${reason}\nTo build and run its test on the CPU backend:` : 'To build and run its test:';
  printSteps(`Added ${kernel} as ${name}. ${heading}`, root, commands);
  if (cmakeLines.length > 0) {
    const file = path.join(root, 'CMakeLists.txt');
    console.log([`\nTo make it a CTest test, add to ${file}:`, ...cmakeLines].join('\n  '));
    if (reason) {
      const call = `${project.prefix}_generate() from ${path.join(root, project.out, project.prefix, 'cuguard.cmake')}`;
      console.log(
        `For the CPU backend, also ${callsGenerate ? '' : `call ${call}, and `}configure with -DCUGUARD_CPU=ON.`,
      );
      if (cpuChanges.length > 0) console.log('That build needs the CXX language, and neither CUDA nor its toolkit.');
      for (const { line, command, code } of cpuChanges)
        console.log([`Replace ${command}() at ${file}:${line} with:`, ...code].join('\n  '));
    }
  }
  return ExitCode.fine;
}
