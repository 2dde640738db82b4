// Finds the CUDA libraries that sources use.
import path from 'node:path';
import { LIBRARIES, LIBRARY_NAMES, statusFunctions } from '@cuguard/catalog';
import { blankAllButCode } from '@cuguard/cuda-source';
import { readIfText } from '../read-if-text.ts';
import { CUDA_FILE } from '../sources.ts';

const NAME = /\b(?:cu|CU|nv|nccl)\w+/g;
const INCLUDE = /^([ \t]*)#[ \t]*include[ \t]*[<"]([^>"\n]+)/gm;

export interface Usage {
  /** In the catalog's order. The runtime is always among them. */
  libraries: string[];
  /** The sources that use any. */
  cudaSources: string[];
}

/** The library of each status type and header. */
function signs(prefix: string): Map<string, string> {
  return new Map(
    // A library that shares another's status type comes after it, and must not win.
    LIBRARIES.toReversed().flatMap(({ name, headers, statusType }) =>
      [
        statusType,
        ...headers.filter((header) => header !== 'cuda.h'), // programs include that one out of habit
        ...['h', 'hpp'].map((ending) => `${prefix}/api/${name}.${ending}`),
      ].map((sign) => [sign, name] as const),
    ),
  );
}

function wordsOf(text: string): string[] {
  if (!/cu|nv|nccl|\/api\//i.test(text)) return [];
  const code = blankAllButCode(text);
  const headers = [...text.matchAll(INCLUDE)]
    .filter(({ 1: indent = '', index }) => code[index + indent.length] === '#')
    .flatMap(({ 2: header = '' }) => [header, path.basename(header)]);
  return [...headers, ...(code.match(NAME) ?? [])];
}

export function findUsage(sources: string[], prefix: string): Usage {
  const [libraryOfFunction, others] = [statusFunctions(), signs(prefix)];
  const used = new Set(['runtime']);
  const cudaSources = sources.filter((file) => {
    const libraries = wordsOf(readIfText(file) ?? '').flatMap(
      (word) => libraryOfFunction(word) ?? others.get(word) ?? [],
    );
    for (const library of libraries) used.add(library);
    return libraries.length > 0 || CUDA_FILE.test(file);
  });
  return { libraries: LIBRARY_NAMES.filter((name) => used.has(name)), cudaSources };
}
