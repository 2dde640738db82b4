import path from 'node:path';
import { findToolkit, readCatalog } from '@cuguard/catalog';
import { InputError, applyPlan, requireNoConflicts } from '@cuguard/core';
import { planHeaders, renderHeaders } from '@cuguard/generator';
import { ExitCode } from '../exit-code.ts';
import { countFiles, printPlan } from '../print.ts';

export interface GenerateOptions {
  out: string;
  toolkit?: string;
  check?: boolean;
  dryRun?: boolean;
}

export async function generateCommand(options: GenerateOptions): Promise<number> {
  if (options.out === '') throw new InputError('--out needs the name of a folder');
  const catalog = await readCatalog(findToolkit(options.toolkit));
  const plan = planHeaders(options.out, renderHeaders(catalog));
  const subject = `${path.join(options.out, 'cuguard')} (CUDA ${catalog.toolkitVersion})`;

  if (plan.changes.length === 0) {
    console.log(`${subject} is up to date.`);
  } else if (options.check) {
    printPlan(plan);
    console.log(`${subject} differs in ${countFiles(plan)} from what cuguard generates.`);
    return ExitCode.drift;
  } else if (options.dryRun) {
    requireNoConflicts(plan);
    printPlan(plan);
  } else {
    applyPlan(plan);
    console.log(`Generated ${subject}: ${countFiles(plan)} changed.`);
  }
  return ExitCode.fine;
}
