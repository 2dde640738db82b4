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
    /(?:\b|(?<=-D))CUGUARD(?=_(?!(?:TRACE|REPORT|FENCE|RUN_FENCE|REQUIRE_GPU|CPU|THREAD_ORDER|EXECUTABLE)\b))|(?<=namespace )cuguard\b|(?<![A-Za-z0-9])cuguard(?=::|[_/])/g,
    (name) => (name === 'CUGUARD' ? prefix.toUpperCase() : prefix),
  );
}

const SETTINGS_HEADER = 'detail/settings.h';

/** Lets -DCUGUARD_GUARDS and -DCUGUARD_ON_FAILURE apply to a renamed copy, unless that has been given its own. */
function plainSwitchesFor(prefix: string): string {
  if (prefix === DEFAULT_PREFIX) return '';
  const aliases = ['GUARDS', 'ON_FAILURE'].map((name) => {
    const [own, plain] = [`${prefix.toUpperCase()}_${name}`, `CUGUARD_${name}`];
    return `#if defined(${plain}) && !defined(${own})\n#define ${own} ${plain}\n#endif\n`;
  });
  return `\n// These switches are also obeyed under their names without the prefix.\n${aliases.join('')}`;
}

/** Every generated file, with its path below the prefix's folder. The same inputs always give the same bytes. */
export function renderHeaders(
  { libraries }: Catalog,
  { prefix = DEFAULT_PREFIX, onFailure = 'throw' }: Pick<Settings, 'prefix' | 'onFailure'> = {},
  forKernels: OutputFile[] = [],
): OutputFile[] {
  const version = packageVersion();
  const isNeeded = (file: OutputFile) => {
    const [stem = ''] = path.basename(file.path).split(/[_.]/);
    const isForOneLibrary = /^detail\/(explain|owners)\//.test(file.path) && LIBRARY_NAMES.includes(stem);
    return !isForOneLibrary || libraries.some(({ name }) => name === stem);
  };
  const ours = [
    ...renderFolder(templatePath('runtime')).filter(isNeeded),
    ...renderFolder(templatePath('generated/common'), {
      version,
      versionNamespace: `v${version.replace(/\W+/g, '_')}`,
      onFailure,
      libraries: libraries.slice(1).filter(({ statusesOf }) => !statusesOf),
    }),
    ...libraries.flatMap(renderLibrary),
  ].map((file) => ({
    ...file,
    content: withPrefix(file.content, prefix) + (file.path === SETTINGS_HEADER ? plainSwitchesFor(prefix) : ''),
  }));
  const schema = { path: 'cuguard.schema.json', content: JSON.stringify(settingsJsonSchema(LIBRARY_NAMES), null, 2) };
  return [...ours, schema, ...forKernels].map((file) => stamp(file, prefix === DEFAULT_PREFIX ? '' : prefix));
}
