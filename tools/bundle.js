// Bundles the workspace packages into dist/, which is what gets installed. Third-party code stays in `dependencies`,
// except zod, jsonc-parser and @exodus/bytes: every run needs a little of each, and loading them file by file would
// double its time.
import { existsSync, mkdirSync, readFileSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { buildSync } from 'esbuild';

const root = path.dirname(import.meta.dirname);
const dist = path.join(root, 'dist');
const { dependencies } = JSON.parse(readFileSync(path.join(root, 'package.json'), 'utf8'));

const { outputFiles } = buildSync({
  write: false,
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
const copies = {
  'tree-sitter-cuda.wasm': resolve('tree-sitter-cuda/tree-sitter-cuda.wasm'),
  'tree-sitter-cuda.LICENSE': resolve('tree-sitter-cuda/LICENSE'),
  'zod.LICENSE': path.join(path.dirname(resolve('zod/package.json')), 'LICENSE'),
  'jsonc-parser.LICENSE': resolve('jsonc-parser/LICENSE.md'),
  'exodus-bytes.LICENSE': path.join(path.dirname(resolve('@exodus/bytes/encoding-lite.js')), 'LICENSE'),
  'index.d.ts': path.join(root, 'packages/api/src/public.d.ts'),
};
const wanted = new Map([
  ...outputFiles.map((file) => [path.basename(file.path), file.contents]),
  ...Object.entries(copies).map(([name, source]) => [name, readFileSync(source)]),
]);

// Files that are already right are left alone, because another package's tests may be running them.
mkdirSync(dist, { recursive: true });
for (const name of readdirSync(dist)) if (!wanted.has(name)) rmSync(path.join(dist, name), { recursive: true });
for (const [name, contents] of wanted) {
  const file = path.join(dist, name);
  if (existsSync(file) && readFileSync(file).equals(contents)) continue;
  writeFileSync(file, contents, { mode: name === 'cuguard.js' ? 0o755 : 0o644 });
}
