import { readdirSync } from 'node:fs';
import { findToolkit, readCatalog, requireHostCompiler } from '@cuguard/catalog';
import { InputError, type Plan, renderFolder, templatePath } from '@cuguard/core';
import { renderHeaders } from '@cuguard/generator';
import { projectName, requireUsableFolder } from './destination.ts';

/** The files of a new project. Everything that could stop it being made is checked here, before any is written. */
export async function planProject(folder: string, template: string): Promise<Plan> {
  const templates = readdirSync(templatePath('projects'));
  if (!templates.includes(template)) {
    throw new InputError(
      `there is no template named ${JSON.stringify(template)}. Choose from: ${templates.join(', ')}`,
    );
  }
  requireUsableFolder(folder);
  const toolkit = findToolkit();
  requireHostCompiler(toolkit);

  const sources = renderFolder(templatePath('projects', template), { name: projectName(folder) });
  const headers = renderHeaders(await readCatalog(toolkit)).map((file) => ({ ...file, path: `include/${file.path}` }));
  return { root: folder, changes: [...sources, ...headers].map((file) => ({ action: 'create', ...file })) };
}
