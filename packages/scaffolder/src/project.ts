import { readdirSync } from 'node:fs';
import { LIBRARY_NAMES, findToolkit, loadCatalog, requireHostCompiler } from '@cuguard/catalog';
import { InputError, type Plan, readConfigFile, renderFolder, templatePath } from '@cuguard/core';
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
  requireHostCompiler(findToolkit());

  const sources = renderFolder(templatePath('projects', template), { name: projectName(folder) });
  const settings = readConfigFile(templatePath('projects', template, 'cuguard.json'), LIBRARY_NAMES);
  const headers = renderHeaders(await loadCatalog(settings), settings).map((file) => ({
    ...file,
    path: `include/cuguard/${file.path}`,
  }));
  return { root: folder, changes: [...sources, ...headers].map((file) => ({ action: 'create', ...file })) };
}
