import path from 'node:path';
import { describeFile } from '@cuguard/core';
import { type Adoption, type Advice, adopt } from '@cuguard/scaffolder';
import { ExitCode } from '../exit-code.ts';
import { countFiles, printChanges, printSteps } from '../print.ts';
import { printWarnings } from '../warnings.ts';

export interface InitFlags {
  out?: string;
  prefix?: string;
  edit: boolean;
  dryRun?: boolean;
}

function printDiffs(heading: string, diffs: Buffer[]): void {
  if (diffs.length === 0) return;
  console.log(`\n${heading}`);
  process.stdout.write(Buffer.concat(diffs));
}

function printAdvice(heading: string, advice: Advice[]): void {
  if (advice.length > 0) console.log(`\n${heading}`);
  for (const { file, line, message, code = [] } of advice) {
    const place = file === undefined ? '' : `${describeFile(file)}${line === undefined ? '' : `:${line}`}: `;
    console.log([`  ${place}${message}`, ...code].join('\n    '));
  }
}

function printFiles(root: string, { changes, headers }: Adoption, isDryRun: boolean): void {
  printChanges(root, changes);
  const folder = describeFile(headers.folder);
  if (headers.changes.length === 0) console.log(`${folder} is up to date.`);
  else if (isDryRun) printChanges(folder, headers.changes);
  else console.log(`Generated ${folder}: ${countFiles(headers.changes)} changed.`);
}

export async function initCommand(
  folder: string | undefined,
  { dryRun = false, ...flags }: InitFlags,
): Promise<number> {
  const plan = await adopt(folder, { ...flags, dryRun });
  printWarnings(plan.headers.warnings);
  const root = path.relative('.', plan.root) || '.';
  console.log(`Build: ${plan.systems.join(', ') || 'none found'}. Libraries in use: ${plan.libraries.join(', ')}.\n`);
  printFiles(root, plan, dryRun);
  printDiffs(dryRun ? 'The edits would be:' : 'The edits:', plan.diffs);
  printDiffs('Make this change to the build, by hand or with `git apply`:', plan.withheldDiffs);
  printAdvice('Good to know:', plan.notes);
  printAdvice('Left for you to do, before any source includes the headers:', plan.steps);
  if (dryRun) console.log('\nNothing was written.');
  else printSteps('Next, find the CUDA calls that nothing checks:', root, plan.commands);
  return ExitCode.fine;
}
