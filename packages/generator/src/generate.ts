import path from 'node:path';
import { type FileChange, requireNoConflicts, updateFolder } from '@cuguard/core';
import type { FoundKernel, Warning } from './kernels/index.ts';
import { type Overrides, planJob } from './options.ts';
import { planHeaders } from './plan.ts';
import { renderAll } from './render-all.ts';

export interface GenerateOptions extends Overrides {
  cwd?: string | undefined;
  config?: string | undefined;
  check?: boolean | undefined;
  dryRun?: boolean | undefined;
}

type Action = Exclude<FileChange['action'], 'edit'>; // only the user's files are edited

export interface GenerateResult {
  folder: string;
  changes: { action: Action; path: string; reason?: string }[];
  kernels: FoundKernel[];
  warnings: Warning[];
  inputs: string[];
}

/** `nameOf` gives an option's name as the caller knows it, for error messages. */
export async function generate(
  { cwd = '.', config, check, dryRun, ...overrides }: GenerateOptions,
  nameOf: (key: string) => string,
): Promise<GenerateResult> {
  const job = await planJob(path.resolve(cwd), config, overrides, nameOf);
  const { files, kernels, warnings, inputs } = await renderAll(job);
  const plan = planHeaders(job.folder, files, job.prefix);
  if (!check) requireNoConflicts(plan);
  if (!check && !dryRun) updateFolder(plan);
  return {
    folder: job.folder,
    changes: plan.changes.map((each) => ({
      action: each.action as Action,
      path: each.path,
      ...(each.action === 'conflict' && { reason: each.reason }),
    })),
    kernels,
    warnings: warnings.sort(
      (left, right) => (left.file ?? '').localeCompare(right.file ?? '', 'en') || (left.line ?? 0) - (right.line ?? 0),
    ),
    inputs: [...new Set([...job.inputs, ...inputs])],
  };
}
