// Bundles the workspace packages into dist/, which is what gets installed. Third-party code stays in `dependencies`,
// except zod and jsonc-parser: every run needs a little of each, and loading them file by file would double its time.
import { copyFileSync, readFileSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { buildSync } from 'esbuild';

const root = path.dirname(import.meta.dirname);
const dist = path.join(root, 'dist');
const { dependencies } = JSON.parse(readFileSync(path.join(root, 'package.json'), 'utf8'));

rmSync(dist, { recursive: true, force: true });
buildSync({
  absWorkingDir: root,
  entryPoints: { cuguard: 'packages/cli/src/index.ts', index: 'packages/api/src/index.ts' },
  outdir: dist,
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20',
  mainFields: ['module', 'main'],
  external: Object.keys(dependencies),
});

const { resolve } = createRequire(import.meta.url);
copyFileSync(resolve('tree-sitter-cuda/tree-sitter-cuda.wasm'), path.join(dist, 'tree-sitter-cuda.wasm'));
copyFileSync(resolve('tree-sitter-cuda/LICENSE'), path.join(dist, 'tree-sitter-cuda.LICENSE'));
copyFileSync(path.join(path.dirname(resolve('zod/package.json')), 'LICENSE'), path.join(dist, 'zod.LICENSE'));
copyFileSync(resolve('jsonc-parser/LICENSE.md'), path.join(dist, 'jsonc-parser.LICENSE'));
copyFileSync(path.join(root, 'packages/api/src/public.d.ts'), path.join(dist, 'index.d.ts'));
