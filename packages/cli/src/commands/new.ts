import {
  type Command,
  InputError,
  ToolError,
  applyPlan,
  describeKernelTemplates,
  kernelTemplates,
  runCommand,
} from '@cuguard/core';
import { NO_GPU_EXIT_CODE, buildSteps, planProject, requireBuildTools, testStep } from '@cuguard/scaffolder';
import { ExitCode } from '../exit-code.ts';
import { countFiles, printChanges, printSteps, shellLine } from '../print.ts';
import { splitList } from '../split-list.ts';

export interface NewOptions {
  template: string;
  /** As they were typed, so each may be a list. */
  kernel?: string[];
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

/** --kernel takes every word up to the next flag, so a folder that follows it ends up among the kernels. */
function missingFolder(words: string[]): InputError {
  const last = words.at(-1);
  const isFolder =
    last !== undefined && words.length > 1 && !splitList(last).every((word) => kernelTemplates().includes(word));
  const [folder, kernels] = isFolder ? [last, words.slice(0, -1)] : ['my-app', words];
  const args = ['new', folder, ...(kernels.length > 0 ? ['--kernel', ...kernels] : [])];
  const cause = isFolder
    ? `--kernel took ${JSON.stringify(last)} for a kernel. Put the folder first`
    : "the project's folder is missing. Name it first";
  return new InputError(`${cause}: ${shellLine({ program: 'cuguard', args })}`);
}

export async function newCommand(folder: string | undefined, options: NewOptions): Promise<number> {
  if (folder === undefined) throw missingFolder(options.kernel ?? []);
  const kernels = options.kernel?.flatMap(splitList) ?? [];
  if (options.kernel && kernels.length === 0) {
    throw new InputError(`--kernel needs the name of a kernel. Choose from:\n${describeKernelTemplates()}`);
  }
  const plan = await planProject(folder, options.template, kernels);
  if (options.run) requireBuildTools();
  if (options.dryRun) {
    printChanges(folder, plan.changes);
    return ExitCode.fine;
  }
  applyPlan(plan);
  console.log(`Created ${folder} (${countFiles(plan.changes)}).`);

  const steps = buildSteps(folder);
  if (!options.run) {
    const commands = kernels.length > 0 ? [...Object.values(steps), testStep(folder)] : Object.values(steps);
    printSteps('To build and run it:', folder, commands);
    return ExitCode.fine;
  }
  runStep('[1/3] Configuring', steps.configure);
  runStep('[2/3] Building', steps.build);
  if (runStep('[3/3] Running', steps.run, [0, NO_GPU_EXIT_CODE]) === NO_GPU_EXIT_CODE) {
    console.log('\nThe project built. This machine has no usable GPU, so nothing was computed.');
  }
  return ExitCode.fine;
}
