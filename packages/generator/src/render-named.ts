import { type OutputFile, renderFolder, templatePath } from '@cuguard/core';

/** The files of a folder in templates/generated, with `name` in place of NAME in their paths. */
export function renderNamed(folder: string, name: string, data: object): OutputFile[] {
  return renderFolder(templatePath('generated', folder), data).map(({ path, content }) => ({
    path: path.replace('NAME', () => name),
    content,
  }));
}
