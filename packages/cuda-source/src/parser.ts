import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { InputError } from '@cuguard/core';
import type { Node, Parser } from 'web-tree-sitter';

const LONGEST_PARSE_SECONDS = 20; // the grammar reads megabytes a second, but recovers slowly from errors
const GRAMMAR = 'tree-sitter-cuda.wasm';

// The bundle ships the grammar alone, because the rest of its package is 100 MB of native builds.
function grammarPath(): string {
  const bundled = path.join(import.meta.dirname, GRAMMAR);
  return existsSync(bundled) ? bundled : createRequire(import.meta.url).resolve(`tree-sitter-cuda/${GRAMMAR}`);
}

async function createParser(): Promise<Parser> {
  const { Language, Parser } = await import('web-tree-sitter'); // only commands that parse wait for it
  await Parser.init();
  return new Parser().setLanguage(await Language.load(grammarPath()));
}

let parser: Promise<Parser> | undefined;

/** Parses C, C++ or CUDA text. The tree lives outside the JavaScript heap, and only until `read` returns. */
export async function withSyntaxTree<T>(text: string, read: (root: Node) => T): Promise<T> {
  const ready = await (parser ??= createParser());
  const deadline = Date.now() + 1000 * LONGEST_PARSE_SECONDS;
  const tree = ready.parse(text, null, { progressCallback: () => Date.now() > deadline });
  if (!tree) {
    ready.reset();
    throw new InputError(`parsing it took more than ${LONGEST_PARSE_SECONDS} seconds, so it is hardly C++`);
  }
  try {
    return read(tree.rootNode);
  } finally {
    tree.delete();
  }
}
