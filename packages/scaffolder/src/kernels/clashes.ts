// Finds what a project already has that a new kernel's names would clash with. Each answer is a sentence without its stop.
import { existsSync, readdirSync } from 'node:fs';
import path from 'node:path';
import { InputError, describeFile } from '@cuguard/core';
import { type SourceFile, blankAllButCode, readSourceFile } from '@cuguard/cuda-source';
import { readIfText } from '../read-if-text.ts';
import type { KernelGlobals } from './render.ts';

const SOURCE = /\.(cu|c|cc|cpp|cxx)$/i;
const SOURCE_OR_HEADER = /\.(cuh?|[ch]|cc|hh|[ch]pp|[ch]xx)$/i;

/**
 * A file beside `file` with its name but for case or ending. The two would be one file on some file systems, or hold the
 * same function, or make the same CMake target.
 */
export function findNamesake(file: string): string | undefined {
  const { dir, name } = path.parse(file);
  const rivals = SOURCE.test(file) ? SOURCE : SOURCE_OR_HEADER;
  const found = (existsSync(dir) ? readdirSync(dir) : []).find(
    (other) => rivals.test(other) && path.parse(other).name.toLowerCase() === name.toLowerCase(),
  );
  if (!found) return undefined;
  const how = path.parse(found).name === name ? '' : ', whose name differs only in case';
  return `the project already has ${describeFile(path.join(dir, found))}${how}`;
}

/** The parser reports a namespace only through its contents, so it misses one that holds only functions. */
function outermostNamespaces(text: string): string[] {
  const names: string[] = [];
  let depth = 0;
  for (const [token, name] of blankAllButCode(text).matchAll(/[{}]|\bnamespace\s+(\w+)(?=\s*(?:\{|::[\w\s:]*\{))/g)) {
    if (!name) depth += token === '{' ? 1 : -1;
    else if (depth === 0) names.push(name);
  }
  return names;
}

/** The first of a kernel's globals that `text` has too. */
async function clashIn(text: string, { launcher, helpers }: KernelGlobals): Promise<string | undefined> {
  let source: SourceFile;
  try {
    source = await readSourceFile(text);
  } catch (error) {
    if (error instanceof InputError) return undefined; // beyond the parser's limits, which is no reason to refuse
    throw error;
  }
  const { names, kernels, outerWords } = source;
  const macros = names.filter(({ kind }) => kind.endsWith('macro'));
  const globals = [...names, ...kernels].filter(({ scope }) => scope.namespaces.every(({ name }) => name === ''));
  const declared = new Set([...[...macros, ...globals].map(({ name }) => name), ...outermostNamespaces(text)]);
  // The launcher can overload a function, but a helper may be a type or a constant, which cannot.
  return declared.has(launcher) ? launcher : helpers.find((name) => declared.has(name) || outerWords.has(name));
}

/** One of `files` that declares one of a kernel's globals. */
export async function findDeclaration(files: string[], globals: KernelGlobals): Promise<string | undefined> {
  const mention = new RegExp(String.raw`\b(${[globals.launcher, ...globals.helpers].join('|')})\b`);
  for (const file of files) {
    const text = readIfText(file);
    const clash = text !== undefined && mention.test(text) && (await clashIn(text, globals));
    if (clash) return `${describeFile(file)} already declares ${clash}`;
  }
  return undefined;
}
