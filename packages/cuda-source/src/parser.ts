import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import v8 from 'node:v8';
import { Language, type Node, Parser } from 'web-tree-sitter';

const GRAMMAR = 'tree-sitter-cuda.wasm';

// The bundle ships the grammar alone, because the rest of its package is 100 MB of native builds.
function grammarPath(): string {
  const bundled = path.join(import.meta.dirname, GRAMMAR);
  return existsSync(bundled) ? bundled : createRequire(import.meta.url).resolve(`tree-sitter-cuda/${GRAMMAR}`);
}

async function createParser(): Promise<Parser> {
  v8.setFlagsFromString('--liftoff-only'); // optimising the grammar takes longer than using it
  await Parser.init();
  return new Parser().setLanguage(await Language.load(grammarPath()));
}

let parser: Promise<Parser> | undefined;

/** Parses C, C++ or CUDA text. The tree lives outside the JavaScript heap, and only until `read` returns. */
export async function withSyntaxTree<T>(text: string, read: (root: Node) => T): Promise<T> {
  const tree = (await (parser ??= createParser())).parse(text);
  if (!tree) throw new Error('the parser has no language');
  try {
    return read(tree.rootNode);
  } finally {
    tree.delete();
  }
}
