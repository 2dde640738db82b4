import path from 'node:path';
import { type Catalog, LIBRARY_NAMES } from '@cuguard/catalog';
import {
  DEFAULT_PREFIX,
  type OutputFile,
  type Settings,
  packageVersion,
  renderFolder,
  settingsJsonSchema,
  templatePath,
} from '@cuguard/core';
import { renderLibrary } from './api/library.ts';
import { stamp } from './stamp.ts';

/**
 * Renames the namespace, the macros, C's names and the folder. Reports still say which tool they come from,
 * and every copy in a process obeys the same environment variables, -DCUGUARD_CPU and -DCUGUARD_EXECUTABLE.
 */
export function withPrefix(text: string, prefix: string): string {
  if (prefix === DEFAULT_PREFIX) return text;
  return text.replace(
    /(?:\b|(?<=-D))CUGUARD(?=_(?!(?:TRACE|REPORT|FENCE|REQUIRE_GPU|CPU|THREAD_ORDER|EXECUTABLE)\b))|(?<=namespace )cuguard\b|(?<![A-Za-z0-9])cuguard(?=::|[_/])/g,
    (name) => (name === 'CUGUARD' ? prefix.toUpperCase() : prefix),
  );
}

/** Every generated file, with its path below the prefix's folder. The same inputs always give the same bytes. */
export function renderHeaders(
  { libraries }: Catalog,
  { prefix = DEFAULT_PREFIX, onFailure = 'throw' }: Pick<Settings, 'prefix' | 'onFailure'> = {},
  forKernels: OutputFile[] = [],
): OutputFile[] {
  const version = packageVersion();
  const isNeeded = (file: OutputFile) =>
    !file.path.startsWith('detail/explain/') || libraries.some(({ name }) => name === path.parse(file.path).name);
  const ours = [
    ...renderFolder(templatePath('runtime')).filter(isNeeded),
    ...renderFolder(templatePath('generated/common'), {
      version,
      versionNamespace: `v${version.replace(/\W+/g, '_')}`,
      onFailure,
      libraries: libraries.slice(1).filter(({ statusesOf }) => !statusesOf),
    }),
    ...libraries.flatMap(renderLibrary),
  ].map((file) => ({ ...file, content: withPrefix(file.content, prefix) }));
  const schema = { path: 'cuguard.schema.json', content: JSON.stringify(settingsJsonSchema(LIBRARY_NAMES), null, 2) };
  return [...ours, schema, ...forKernels].map((file) => stamp(file, prefix === DEFAULT_PREFIX ? '' : prefix));
}
