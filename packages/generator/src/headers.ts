import type { Catalog } from '@cuguard/catalog';
import { type OutputFile, packageVersion, renderFolder, templatePath } from '@cuguard/core';
import { stamp } from './stamp.ts';

export const HEADER_FOLDER = 'cuguard';

/** Every generated file, with its path below the include folder. The same catalog always gives the same bytes. */
export function renderHeaders(catalog: Catalog): OutputFile[] {
  const version = packageVersion();
  const generated = renderFolder(templatePath('generated'), {
    version,
    versionNamespace: `v${version.replace(/\W+/g, '_')}`,
    toolkitVersion: catalog.toolkitVersion,
    statuses: catalog.runtimeStatuses,
  });
  return [...renderFolder(templatePath('runtime')), ...generated].map(({ path, content }) =>
    stamp({ path: `${HEADER_FOLDER}/${path}`, content }),
  );
}
