import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { LIBRARY_NAMES } from '@cuguard/catalog';
import {
  type Command,
  DEFAULT_PREFIX,
  InputError,
  type OutputFile,
  type Plan,
  type ProjectTemplate,
  applyPlan,
  checkGenerateSettings,
  describeProjectTemplates,
  renderFolder,
  templatePath,
} from '@cuguard/core';
import { renderProject, withPrefix } from '@cuguard/generator';
import type { Preset } from '../build.ts';
import { newConfig } from '../config-text.ts';
import { defaultName, renderKernel } from '../kernels/render.ts';
import { USUAL_LAYOUT } from '../layout.ts';
import { changesToCreate, requireFindablePackage, requireUsableFolder } from './destination.ts';
import { ownPrefixOf, projectName } from './names.ts';
import { type Step, TEMPLATES } from './templates.ts';

export interface ProjectOptions {
  template: string;
  kernels: string[];
  prefix?: string | undefined;
}

/** Its commands are to be run in its root. */
export interface NewProject extends Plan {
  /** How many files it has, with those that an interrupted run wrote. */
  fileCount: number;
  /** Why its name in code is not that of its folder. */
  note: string | undefined;
  steps: (preset: Preset) => Step[];
  tests: (preset: Preset) => Command[];
  requireTools: (preset: Preset) => void;
}

export function requireTemplate(name: string): asserts name is ProjectTemplate {
  if (Object.hasOwn(TEMPLATES, name)) return;
  throw new InputError(
    `there is no template named ${JSON.stringify(name)}. Choose from:\n${describeProjectTemplates()}`,
  );
}

/** The generator reads the kernels from files, and the project's own folder is not to be touched yet. */
async function generatedFor(sources: OutputFile[]): Promise<OutputFile[]> {
  const root = mkdtempSync(path.join(tmpdir(), 'cuguard-new-'));
  try {
    applyPlan({ root, changes: sources.map((file) => ({ action: 'create', ...file })) });
    return await renderProject(root);
  } finally {
    rmSync(root, { recursive: true });
  }
}

/** The files of a new project. Its template, kernels and folder are checked here, before any is written. */
export async function planProject(folder: string, options: ProjectOptions): Promise<NewProject> {
  requireTemplate(options.template);
  checkGenerateSettings({ prefix: options.prefix }, LIBRARY_NAMES, () => '--prefix');
  const template = TEMPLATES[options.template];
  const name = projectName(folder);
  const { id, note } = template.identify?.(folder, options.prefix) ?? { id: name };
  const prefix = options.prefix ?? (template.hasOwnPrefix ? ownPrefixOf(id) : DEFAULT_PREFIX);
  const added = [...new Set(options.kernels)].flatMap((kernel) => {
    const { header, test, support } = renderKernel(kernel, defaultName(kernel), prefix);
    return [header, ...(test ? [test] : []), ...support];
  });
  requireUsableFolder(folder);
  if (template.isPackage) requireFindablePackage(folder);

  const render = (from: string, data: object) =>
    renderFolder(templatePath('projects', from), data, (text) => withPrefix(text, prefix));
  const readme = Object.fromEntries(render('shared/readme', {}).map((file) => [file.path, file.content.trimEnd()]));
  const { ignored, settings } = template;
  const data = { name, packageName: name.toLowerCase(), id, macroId: id.toUpperCase(), prefix, ignored, readme };
  const sources = [...template.shares.map((each) => `shared/${each}`), options.template]
    .flatMap((from) => render(from, data))
    .map((file) => ({ ...file, path: file.path.replaceAll('NAME', id) }));
  sources.push(newConfig({ ...settings, prefix, libraries: ['runtime'], ...USUAL_LAYOUT }));
  for (const file of added) if (!sources.some((each) => each.path === file.path)) sources.push(file);
  const generated = (await generatedFor(sources)).map((file) => ({
    ...file,
    path: path.join(settings.out, prefix, file.path),
  }));
  return {
    root: folder,
    changes: changesToCreate(folder, [...sources, ...generated]),
    fileCount: sources.length + generated.length,
    note,
    steps: (preset) => template.steps(preset, name),
    tests: template.tests,
    requireTools: template.requireTools,
  };
}
