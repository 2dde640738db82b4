// Builds and runs a new project, or says how to.
import { ToolError, runCommand } from '@cuguard/core';
import { NO_GPU_EXIT_CODE, type NewProject, type Preset } from '@cuguard/scaffolder';
import { printSteps, shellLine } from '../print.ts';

export const requiresGpu = () => process.env.CUGUARD_REQUIRE_GPU === '1';

const FOR_A_GPU = "With nvcc and a GPU, use the first commands in the project's README.";

/** False if its program found no usable GPU. */
function runSteps({ root, steps }: NewProject, preset: Preset): boolean {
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

/** `whyNotGpu` is known beforehand, if at all. */
export function buildAndRun(project: NewProject, whyNotGpu: string | undefined): void {
  if (!whyNotGpu && runSteps(project, 'default')) return;
  const reason = whyNotGpu ?? 'The program built, but it found no usable GPU.';
  console.log(`\n${reason}\nUsing the CPU backend, which runs the same kernels on the CPU to test them.`);
  runSteps(project, 'cpu');
  console.log(`\nThat ran on the CPU backend, not on a GPU. ${FOR_A_GPU}`);
}

export function printNextSteps({ root, steps, tests }: NewProject, whyNotGpu: string | undefined): void {
  const preset = whyNotGpu ? 'cpu' : 'default';
  const heading = whyNotGpu ? `${whyNotGpu}\nTo build and run it on the CPU backend:` : 'To build and run it:';
  printSteps(heading, root, [...steps(preset), ...tests(preset)]);
  if (whyNotGpu) console.log(`\n${FOR_A_GPU}`);
}
