// All that `cuguard init` does but print. The API calls this too.
import type { Command } from '@cuguard/core';
import { ignoredFiles } from './ignored-files.ts';
import { type InitOptions, type InitPlan, applyInit, planInit } from './plan.ts';

export interface Adoption extends InitPlan {
  /** What to run next. */
  commands: Command[];
}

export async function adopt(folder: string | undefined, options: InitOptions): Promise<Adoption> {
  const plan = await planInit(folder, options);
  if (!options.dryRun) await applyInit(plan);
  const notes = [...plan.notes, ...(options.dryRun ? [] : ignoredFiles(plan))];
  return { ...plan, notes, commands: [{ program: 'cuguard', args: ['audit'] }] };
}
