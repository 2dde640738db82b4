import { type Command, ToolError, applyPlan, runCommand } from '@cuguard/core';
import { NO_GPU_EXIT_CODE, buildSteps, planProject, requireBuildTools } from '@cuguard/scaffolder';
import { ExitCode } from '../exit-code.ts';
import { countFiles, printChanges, shellLine } from '../print.ts';

export interface NewOptions {
  template: string;
  run?: boolean;
  dryRun?: boolean;
}

function runStep(title: string, command: Command, accepted = [0]): number {
  console.log(`\n${title}: ${shellLine(command)}`);
  const outcome = runCommand(command);
  if (typeof outcome === 'number' && accepted.includes(outcome)) return outcome;
  const how = typeof outcome === 'number' ? `failed with exit code ${outcome}` : `was ended by ${outcome}`;
  throw new ToolError(`${shellLine(command)} ${how}. The project is still in ${command.cwd}.`);
}

export async function newCommand(folder: string, options: NewOptions): Promise<number> {
  const plan = await planProject(folder, options.template);
  if (options.run) requireBuildTools();
  if (options.dryRun) {
    printChanges(folder, plan.changes);
    return ExitCode.fine;
  }
  applyPlan(plan);
  console.log(`Created ${folder} (${countFiles(plan.changes)}).`);

  const steps = buildSteps(folder);
  if (!options.run) {
    const enter = { program: 'cd', args: [folder.replace(/^-/, './-')] };
    console.log(['\nTo build and run it:', ...[enter, ...Object.values(steps)].map(shellLine)].join('\n  '));
    return ExitCode.fine;
  }
  runStep('[1/3] Configuring', steps.configure);
  runStep('[2/3] Building', steps.build);
  if (runStep('[3/3] Running', steps.run, [0, NO_GPU_EXIT_CODE]) === NO_GPU_EXIT_CODE) {
    console.log('\nThe project built. This machine has no usable GPU, so nothing was computed.');
  }
  return ExitCode.fine;
}
