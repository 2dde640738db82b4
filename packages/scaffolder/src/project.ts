import { readdirSync } from 'node:fs';
import { LIBRARY_NAMES, loadCatalog } from '@cuguard/catalog';
import {
  CONFIG_FILE,
  DEFAULT_PREFIX,
  InputError,
  type Plan,
  readConfigFile,
  renderFolder,
  templatePath,
} from '@cuguard/core';
import { renderHeaders } from '@cuguard/generator';
import { projectName, requireUsableFolder } from './destination.ts';
import { defaultName, renderKernel } from './kernels/render.ts';

/** The files of a new project. Its template, kernels and folder are checked here, before any is written. */
export async function planProject(folder: string, template: string, kernels: string[] = []): Promise<Plan> {
  const templates = readdirSync(templatePath('projects'));
  if (!templates.includes(template)) {
    throw new InputError(
      `there is no template named ${JSON.stringify(template)}. Choose from: ${templates.join(', ')}`,
    );
  }
  const added = [...new Set(kernels)].flatMap((kernel) => {
    const { header, test, support } = renderKernel(kernel, defaultName(kernel), DEFAULT_PREFIX);
    return [header, ...(test ? [test] : []), ...support];
  });
  requireUsableFolder(folder);

  const sources = renderFolder(templatePath('projects', template), { name: projectName(folder) });
  for (const file of added) if (!sources.some(({ path }) => path === file.path)) sources.push(file);
  const settings = readConfigFile(templatePath('projects', template, CONFIG_FILE), LIBRARY_NAMES);
  const headers = renderHeaders(await loadCatalog(settings), settings).map((file) => ({
    ...file,
    path: `include/cuguard/${file.path}`,
  }));
  return { root: folder, changes: [...sources, ...headers].map((file) => ({ action: 'create', ...file })) };
}
