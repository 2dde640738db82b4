import { realpathSync } from 'node:fs';
import path from 'node:path';
import {
  CONFIG_FILE,
  type Edit,
  InputError,
  type Plan,
  applyPlan,
  changeFor,
  describeFile,
  diffOf,
  isWritable,
  readTextFile,
} from '@cuguard/core';
import { type GenerateOptions, type GenerateResult, generate } from '@cuguard/generator';
import { projectAt } from '../find-project.ts';
import { sourcesBelow } from '../sources.ts';
import type { Advice } from './builds/change.ts';
import { planBuilds } from './builds/index.ts';
import { newConfig } from '../config-text.ts';
import { extendLibraries } from './config.ts';
import { findUsage } from './libraries.ts';
import { chooseSettings, findRoot } from './settings.ts';

export interface InitOptions {
  /** What the repository's folder is relative to. */
  cwd?: string;
  out?: string | undefined;
  prefix?: string | undefined;
  /** False to leave the build files alone. */
  edit?: boolean | undefined;
  /** Whether the plan will only be shown, so that its advice must give the lines as they are now. */
  dryRun?: boolean | undefined;
}

/** Its changes are those to the config and the build files. */
export interface InitPlan extends Plan {
  systems: string[];
  libraries: string[];
  /** What `generate` will do, and its options. */
  headers: GenerateResult;
  generateOptions: GenerateOptions;
  /** Of the edits among the changes, and of those that the user asked to make by hand. */
  diffs: Buffer[];
  withheldDiffs: Buffer[];
  steps: Advice[];
  notes: Advice[];
}

const runGenerate = (options: GenerateOptions) => generate(options, (key) => `--${key}`);

/** The same advice, with the line that it will have once the edits are made. */
function afterEdits(advice: Advice, edits: Edit[]): Advice {
  const { line } = advice;
  const edit = edits.find(({ file }) => file === advice.file);
  if (!edit || line === undefined) return advice;
  const { text } = edit.source;
  const start = text.split('\n', line - 1).reduce((sum, { length }) => sum + length + 1, 0);
  const added = edit.insertions.filter(({ at }) => at <= Math.max(start, text.startsWith('\uFEFF') ? 1 : 0));
  return { ...advice, line: line + added.reduce((sum, each) => sum + each.text.split('\n').length - 1, 0) };
}

function configEdits(file: string, added: string[]): Edit[] {
  if (added.length === 0) return [];
  const source = readTextFile(file, 1);
  return [{ file, source, insertions: extendLibraries(source.text, added) }];
}

/** All that adopting cuguard in a repository takes. Whatever would stop it fails here, before anything is written. */
export async function planInit(
  folder: string | undefined,
  { cwd = '.', edit = true, dryRun = false, ...flags }: InitOptions,
): Promise<InitPlan> {
  const root = realpathSync(findRoot(cwd, folder));
  const { settings, isNew } = chooseSettings(root, flags);
  const project = projectAt(root, settings);
  const { out, prefix, kernelTemplateDirs } = project;
  const { libraries, cudaSources } = findUsage(
    sourcesBelow(root, [path.join(root, out, prefix), ...kernelTemplateDirs]),
    prefix,
  );
  const { systems, edits: buildEdits, steps, notes } = planBuilds(project, cudaSources);

  const listed = isNew ? libraries : settings.libraries;
  const added = listed ? libraries.filter((name) => !listed.includes(name)) : [];
  const config = path.join(root, CONFIG_FILE);
  const edits = [...configEdits(config, added), ...(edit ? buildEdits : [])];
  if ((isNew || added.length > 0) && !isWritable(config))
    throw new InputError(`cannot write ${describeFile(config)}: permission denied. Nothing was changed.`);
  const changes = edits.map((each) => changeFor(root, each));
  if (isNew)
    changes.unshift({
      action: 'create',
      ...newConfig({ out: project.out, prefix: project.prefix, libraries, ...project.layout }),
    });

  const generateOptions = { cwd: root, out, prefix, libraries: listed && [...listed, ...added] };
  const headers = await runGenerate({ ...generateOptions, dryRun: true });
  const diff = ({ file, source, insertions }: Edit) => diffOf(path.relative(root, file), source, insertions);
  const [diffs, withheldDiffs] = [edits.map(diff), edit ? [] : buildEdits.map(diff)];
  const moved = (advice: Advice[]) => advice.map((each) => afterEdits(each, dryRun ? [] : edits));
  return {
    root,
    changes,
    systems,
    libraries,
    headers,
    generateOptions,
    diffs,
    withheldDiffs,
    steps: moved(steps),
    notes: moved(notes),
  };
}

/** The headers come first, so that no build file ever names what is not there. */
export async function applyInit(plan: InitPlan): Promise<void> {
  if (plan.headers.changes.length > 0) await runGenerate(plan.generateOptions);
  applyPlan(plan);
}
