import path from 'node:path';
import type { Command } from '@cuguard/core';
import * as scaffolder from '@cuguard/scaffolder';
import { requireOptions, workingFolder } from './options.ts';
import type * as Public from './public.d.ts';
import { messagesOf, publicChanges } from './results.ts';

const publicCommands = (commands: Command[]) => commands.map(({ program, args }) => ({ program, args }));

export async function createProject(options: Public.CreateProjectOptions): Promise<Public.ScaffoldResult> {
  requireOptions(
    options,
    {
      cwd: 'string',
      dir: 'string',
      template: 'string',
      kernel: 'list of strings',
      prefix: 'string',
      dryRun: 'boolean',
    },
    ['dir'],
  );
  const { cwd, dir, kernel = [], ...rest } = options;
  const folder = dir && path.resolve(workingFolder(cwd), dir); // an empty name stays empty, to be refused
  const project = await scaffolder.createProject(folder, { ...rest, kernels: [...kernel] });
  return {
    folder,
    changes: publicChanges(project.changes),
    commands: publicCommands(scaffolder.nextCommands(project)),
    steps: [],
    notes: messagesOf(project.note, project.whyNotGpu),
  };
}

export async function addKernel(options: Public.AddKernelOptions): Promise<Public.ScaffoldResult> {
  requireOptions(options, { cwd: 'string', kernel: 'string', name: 'string', dryRun: 'boolean' }, ['kernel', 'name']);
  const { cwd, kernel, name, dryRun } = options;
  const added = await scaffolder.addKernel(workingFolder(cwd), kernel, name, dryRun);
  return {
    folder: added.root,
    changes: publicChanges(added.changes),
    commands: added.commands,
    steps: added.steps,
    notes: messagesOf(added.whyNotGpu),
  };
}

export async function init(options: Public.InitOptions): Promise<Public.InitResult> {
  requireOptions(options, {
    cwd: 'string',
    dir: 'string',
    out: 'string',
    prefix: 'string',
    edit: 'boolean',
    dryRun: 'boolean',
  });
  const { cwd, dir, ...rest } = options;
  const adoption = await scaffolder.adopt(dir, { ...rest, cwd: workingFolder(cwd) });
  const { root, headers, commands, steps, notes } = adoption;
  const generated = headers.changes.map((each) => ({
    ...each,
    path: path.relative(root, path.join(headers.folder, each.path)),
  }));
  return {
    folder: root,
    changes: publicChanges([...adoption.changes, ...generated]),
    commands,
    steps,
    notes,
    builds: adoption.systems,
    libraries: adoption.libraries as Public.LibraryName[],
    diff: Buffer.concat(adoption.diffs).toString(),
    withheldDiff: Buffer.concat(adoption.withheldDiffs).toString(),
    warnings: headers.warnings,
  };
}
