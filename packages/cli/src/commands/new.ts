import {
  type Command,
  InputError,
  ToolError,
  applyPlan,
  describeKernelTemplates,
  kernelTemplates,
  runCommand,
} from '@cuguard/core';
import {
  NO_GPU_EXIT_CODE,
  type Preset,
  buildSteps,
  planProject,
  requireBuildTools,
  requireCompilers,
  testStep,
  whyNotGpu,
} from '@cuguard/scaffolder';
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

const GPU_PRESET = 'With nvcc and a GPU, use the preset "default" in place of "cpu".';

const requiresGpu = () => process.env.CUGUARD_REQUIRE_GPU === '1';

function runStep(title: string, command: Command, accepted = [0]): number {
  console.log(`\n${title}: ${shellLine(command)}`);
  const outcome = runCommand(command);
  if (typeof outcome === 'number' && accepted.includes(outcome)) return outcome;
  const how = typeof outcome === 'number' ? `failed with exit code ${outcome}` : `was ended by ${outcome}`;
  throw new ToolError(`${shellLine(command)} ${how}. The project is still in ${command.cwd}.`);
}

/** Configures, builds and runs the project. False if its program found no usable GPU. */
function buildAndRun(folder: string, preset: Preset): boolean {
  const { configure, build, run } = buildSteps(folder, preset);
  runStep('[1/3] Configuring', configure);
  runStep('[2/3] Building', build);
  return runStep('[3/3] Running', run, preset === 'cpu' || requiresGpu() ? [0] : [0, NO_GPU_EXIT_CODE]) === 0;
}

function runOnCpu(folder: string, reason: string): void {
  console.log(`\n${reason}\nUsing the CPU backend, which runs the same kernels on the CPU to test them.`);
  buildAndRun(folder, 'cpu');
  console.log(`\nThat ran on the CPU backend, not on a GPU. ${GPU_PRESET}`);
}

function printNextSteps(folder: string, withTests: boolean, reason: string | undefined): void {
  const preset = reason ? 'cpu' : 'default';
  const commands = [...Object.values(buildSteps(folder, preset)), ...(withTests ? [testStep(folder, preset)] : [])];
  printSteps(reason ? `${reason}\nTo build and run it on the CPU backend:` : 'To build and run it:', folder, commands);
  if (reason) console.log(`\n${GPU_PRESET}`);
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
  const reason = whyNotGpu();
  requireCompilers(reason ? 'cpu' : 'default');
  if (options.run) {
    requireBuildTools();
    if (reason && requiresGpu()) throw new ToolError(`CUGUARD_REQUIRE_GPU=1 rules out the CPU backend. ${reason}`);
  }
  if (options.dryRun) {
    printChanges(folder, plan.changes);
    return ExitCode.fine;
  }
  applyPlan(plan);
  console.log(`Created ${folder} (${countFiles(plan.changes)}).`);

  if (!options.run) printNextSteps(folder, kernels.length > 0, reason);
  else if (reason) runOnCpu(folder, reason);
  else if (!buildAndRun(folder, 'default')) runOnCpu(folder, 'The program built, but it found no usable GPU.');
  return ExitCode.fine;
}
