// What `cuguard new` does once it has its answers, up to the build. The API calls this too.
import { type Command, ToolError, updateFolder } from '@cuguard/core';
import { presetFor, requireCompilers } from '../build.ts';
import { requiresGpu, whyNotGpu } from '../machine.ts';
import { type NewProject, planProject } from './plan.ts';

export interface CreateOptions {
  template?: string | undefined;
  kernels?: string[] | undefined;
  prefix?: string | undefined;
  /** Whether the caller will build the project, so that a missing tool must fail before anything is written. */
  willBuild?: boolean | undefined;
  dryRun?: boolean | undefined;
}

export interface CreatedProject extends NewProject {
  /** Why this machine has to build it for the CPU backend, if it does. */
  whyNotGpu: string | undefined;
}

export async function createProject(folder: string, options: CreateOptions): Promise<CreatedProject> {
  const { template = 'app', kernels = [], prefix, willBuild, dryRun } = options;
  const project = await planProject(folder, { template, kernels, prefix });
  const reason = whyNotGpu();
  requireCompilers(presetFor(reason));
  if (willBuild) {
    project.requireTools(presetFor(reason));
    if (reason && requiresGpu()) throw new ToolError(`CUGUARD_REQUIRE_GPU=1 rules out the CPU backend. ${reason}`);
  }
  if (!dryRun) updateFolder(project);
  return { ...project, whyNotGpu: reason };
}

/** What builds the project on this machine, runs it and tests it. */
export function nextCommands({ steps, tests, whyNotGpu: reason }: CreatedProject): Command[] {
  return [...steps(presetFor(reason)), ...tests(presetFor(reason))];
}
