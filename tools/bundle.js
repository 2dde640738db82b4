// Bundles the workspace packages into dist/, which is what gets installed. Third-party code stays in `dependencies`.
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
  entryPoints: { cuguard: 'packages/cli/src/index.ts' },
  outdir: dist,
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20',
  external: Object.keys(dependencies),
});

const { resolve } = createRequire(import.meta.url);
copyFileSync(resolve('tree-sitter-cuda/tree-sitter-cuda.wasm'), path.join(dist, 'tree-sitter-cuda.wasm'));
copyFileSync(resolve('tree-sitter-cuda/LICENSE'), path.join(dist, 'tree-sitter-cuda.LICENSE'));
