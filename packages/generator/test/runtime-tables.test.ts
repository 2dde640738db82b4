// packages/runtime compiles in place, with copies of the sources that are rendered. `vitest -u` rewrites those copies.
import { loadCatalog } from '@cuguard/catalog';
import { runtimePath } from '@cuguard/core';
import { expect, test } from 'vitest';
import { renderRuntimeTables } from '../src/runtime.ts';

const tables = renderRuntimeTables(await loadCatalog({}), { version: '0.0.0', onFailure: 'throw' });

test.for(tables)("the runtime's copy of $path is what the catalog gives", async ({ path, content }) => {
  await expect(content).toMatchFileSnapshot(runtimePath(path));
});
