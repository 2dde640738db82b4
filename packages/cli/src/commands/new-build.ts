// Builds and runs a new project, or says how to.
import { ToolError, runCommand } from '@cuguard/core';
import { type CreatedProject, NO_GPU_EXIT_CODE, type Preset, nextCommands, requiresGpu } from '@cuguard/scaffolder';
import { printSteps, shellLine } from '../print.ts';

const FOR_A_GPU = "With nvcc and a GPU, use the first commands in the project's README.";

/** False if its program found no usable GPU. */
function runSteps({ root, steps }: CreatedProject, preset: Preset): boolean {
  const all = steps(preset);
  for (const [index, step] of all.entries()) {
    console.log(`\n[${index + 1}/${all.length}] ${step.title}: ${shellLine(step)}`);
    const outcome = runCommand({ ...step, cwd: root });
    if (outcome === 0) continue;
    if (outcome === NO_GPU_EXIT_CODE && step === all.at(-1) && preset === 'default' && !requiresGpu()) return false;
    const how = typeof outcome === 'number' ? `failed with exit code ${outcome}` : `was ended by ${outcome}`;
    throw new ToolError(`${shellLine(step)} ${how}. The project is still in ${root}.`);
  }
  return true;
}

export function buildAndRun(project: CreatedProject): void {
  const { whyNotGpu } = project;
  if (!whyNotGpu && runSteps(project, 'default')) return;
  const reason = whyNotGpu ?? 'The program built, but it found no usable GPU.';
  console.log(`\n${reason}\nUsing the CPU backend, which runs the same kernels on the CPU to test them.`);
  runSteps(project, 'cpu');
  console.log(`\nThat ran on the CPU backend, not on a GPU. ${FOR_A_GPU}`);
}

export function printNextSteps(project: CreatedProject): void {
  const { root, whyNotGpu } = project;
  const heading = whyNotGpu ? `${whyNotGpu}\nTo build and run it on the CPU backend:` : 'To build and run it:';
  printSteps(heading, root, nextCommands(project));
  if (whyNotGpu) console.log(`\n${FOR_A_GPU}`);
}
