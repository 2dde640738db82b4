import { describeFile } from '@cuguard/core';
import { type GenerateOptions, generate } from '@cuguard/generator';
import { requireOwnDepfile, writeDepfile } from '../depfile.ts';
import { ExitCode } from '../exit-code.ts';
import { countFiles, printChanges } from '../print.ts';
import { printWarnings } from '../warnings.ts';

export interface GenerateFlags extends GenerateOptions {
  depfile?: string;
}

const flagFor = (key: string) => `--${key.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;

export async function generateCommand({ depfile, ...options }: GenerateFlags): Promise<number> {
  if (depfile !== undefined) requireOwnDepfile(depfile);
  const { changes, kernels, warnings, inputs, ...result } = await generate(options, flagFor);
  const folder = describeFile(result.folder);
  printWarnings(warnings);
  if (depfile !== undefined && !options.check && !options.dryRun) writeDepfile(depfile, inputs);

  const wrapped = kernels.filter(({ header }) => header).length;
  const launchers = kernels.length > 0 ? ` Kernels with launchers: ${wrapped} of ${kernels.length}.` : '';
  if (changes.length === 0) {
    console.log(`${folder} is up to date.${launchers}`);
  } else if (options.check || options.dryRun) {
    printChanges(folder, changes);
    if (!options.check) return ExitCode.fine;
    console.log(`${folder} differs in ${countFiles(changes)} from what cuguard generates.`);
    return ExitCode.drift;
  } else {
    console.log(`Generated ${folder}: ${countFiles(changes)} changed.${launchers}`);
  }
  return ExitCode.fine;
}
