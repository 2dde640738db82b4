import { InputError, describeKernelTemplates, kernelTemplates } from '@cuguard/core';
import { createProject, requireTemplate, requireUsableFolder } from '@cuguard/scaffolder';
import { ExitCode } from '../exit-code.ts';
import { printChanges, shellLine } from '../print.ts';
import { splitList } from '../split-list.ts';
import { buildAndRun, printNextSteps } from './new-build.ts';
import type { Choices } from './new-questions.ts';

export interface NewFlags {
  template?: string;
  /** As they were typed, so each may be a list. */
  kernel?: string[];
  prefix?: string;
  run?: boolean;
  yes?: boolean;
  dryRun?: boolean;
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

const hasTerminal = () => process.stdin.isTTY && process.stdout.isTTY && process.env.TERM !== 'dumb' && !process.env.CI;

/** Undefined if the user cancels. */
async function choose(folder: string | undefined, flags: NewFlags): Promise<Choices | undefined> {
  const kernels = flags.kernel?.flatMap(splitList);
  const given = { folder, template: flags.template, kernels, run: flags.dryRun ? (flags.run ?? false) : flags.run };
  if (kernels?.length === 0) {
    throw new InputError(`--kernel needs the name of a kernel. Choose from:\n${describeKernelTemplates()}`);
  }
  if (flags.yes || !hasTerminal()) return given;
  // A mistake in the flags should not wait for the answers.
  if (folder !== undefined) requireUsableFolder(folder);
  else if (kernels?.some((each) => !kernelTemplates().includes(each))) throw missingFolder(flags.kernel ?? []);
  if (given.template !== undefined) requireTemplate(given.template);
  return (await import('./new-questions.ts')).askForTheRest(given);
}

export async function newCommand(named: string | undefined, flags: NewFlags): Promise<number> {
  const choices = await choose(named, flags);
  if (!choices) return ExitCode.cancelled;
  const { folder, template, kernels, run } = choices;
  if (folder === undefined) throw missingFolder(flags.kernel ?? []);
  const { prefix, dryRun } = flags;
  const project = await createProject(folder, { template, kernels, prefix, dryRun, willBuild: run });
  if (dryRun) {
    printChanges(folder, project.changes);
    return ExitCode.fine;
  }
  console.log(`Created ${folder} (${project.fileCount} files).${project.note ? ` ${project.note}` : ''}`);
  (run ? buildAndRun : printNextSteps)(project);
  return ExitCode.fine;
}
