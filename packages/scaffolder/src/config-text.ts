import path from 'node:path';
import { CONFIG_FILE, DEFAULT_PREFIX, type OutputFile, type Settings } from '@cuguard/core';

const quoted = (value: unknown) => JSON.stringify(value);

/** A cuguard.json with these settings, one to a line. */
export function newConfig({ out, prefix, ...rest }: Settings & { out: string; prefix: string }): OutputFile {
  const settings = {
    $schema: `./${path.join(out, prefix, 'cuguard.schema.json')}`,
    version: 1,
    out,
    ...(prefix !== DEFAULT_PREFIX && { prefix }),
    ...rest,
  };
  const lines = Object.entries(settings).map(
    ([key, value]) =>
      `${quoted(key)}: ${Array.isArray(value) ? `[${value.map(quoted).join(', ')}]` : JSON.stringify(value)}`,
  );
  return { path: CONFIG_FILE, content: `{\n  ${lines.join(',\n  ')}\n}\n` };
}
