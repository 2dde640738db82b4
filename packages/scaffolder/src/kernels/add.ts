// All that `cuguard add` does but print. The API calls this too.
import path from 'node:path';
import { type Command, applyPlan } from '@cuguard/core';
import { presetFor } from '../build.ts';
import { type Project, findProject } from '../find-project.ts';
import type { Advice } from '../init/builds/change.ts';
import { whyNotGpu } from '../machine.ts';
import { type TestInstructions, howToTest } from './how-to-test.ts';
import { type KernelPlan, planKernel } from './plan.ts';

export interface AddedKernel extends KernelPlan {
  /** What builds and runs its test. None if it has no test, or the project had the kernel already. */
  commands: Command[];
  /** What makes that test a part of the project's CMake build. */
  steps: Advice[];
  /** Why the commands are for the CPU backend, if they are. */
  whyNotGpu?: string | undefined;
}

function cmakeSteps({ root, out, prefix }: Project, instructions: TestInstructions, isForCpu: boolean): Advice[] {
  const { cmakeLines, callsGenerate, cpuChanges } = instructions;
  if (cmakeLines.length === 0) return [];
  const file = path.join(root, 'CMakeLists.txt');
  const shown = path.relative('.', file);
  const addTest = { file, message: `To make it a CTest test, add to ${shown}:`, code: cmakeLines };
  if (!isForCpu) return [addTest];
  const module = path.relative('.', path.join(root, out, prefix, 'cuguard.cmake'));
  const call = callsGenerate ? '' : `call ${prefix}_generate() from ${module}, and `;
  const languages = { file, message: 'That build needs the CXX language, and neither CUDA nor its toolkit.' };
  return [
    addTest,
    { file, message: `For the CPU backend, also ${call}configure with -DCUGUARD_CPU=ON.` },
    ...(cpuChanges.length > 0 ? [languages] : []),
    ...cpuChanges.map(({ line, command, code }) => ({
      file,
      line,
      message: `Replace ${command}() at ${shown}:${line} with:`,
      code,
    })),
  ];
}

/** Adds a kernel template, under a name, to the project that `folder` is in. */
export async function addKernel(folder: string, kernel: string, name: string, dryRun = false): Promise<AddedKernel> {
  const project = findProject(folder);
  const plan = await planKernel(project, kernel, name);
  if (!dryRun) applyPlan(plan);
  if (plan.changes.length === 0 || !plan.hasTest) return { ...plan, commands: [], steps: [] };
  const reason = whyNotGpu();
  const instructions = howToTest(project, name, presetFor(reason));
  const steps = cmakeSteps(project, instructions, reason !== undefined);
  return { ...plan, commands: instructions.commands, steps, whyNotGpu: reason };
}
