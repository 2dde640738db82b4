// Reads a library's model from its installed headers.
import { existsSync, readdirSync } from 'node:fs';
import path from 'node:path';
import { ToolError, captureOutput, findProgram } from '@cuguard/core';
import { type HeaderFunction, readEnum, readFunctions } from '@cuguard/cuda-source';
import type { LibraryDescription } from './libraries.ts';
import { type ApiFunction, type LibraryModel, type Status, identityOf } from './model.ts';

/** A host compiler's preprocessor, set to find one toolkit's headers. */
export interface HeaderSource {
  compiler: string;
  includeFolders: string[];
}

const OLDEST_TOOLKIT = 12000;

// The headers have no flag for a fatal status, but their comment on most asks for a new process.
const ASKS_FOR_NEW_PROCESS = /\bprocess\b[^.]*\brelaunch/i;
const ALSO_FATAL = /(ECC|NVLINK)_?UNCORRECTABLE$|ASSERT$/i;

export function findHeaders(toolkit: string): HeaderSource {
  const targets = path.join(toolkit, 'targets');
  const includeFolders = [
    '.',
    ...(existsSync(targets) ? readdirSync(targets).sort() : []).map((name) => `targets/${name}`),
  ]
    .map((folder) => path.resolve(toolkit, folder, 'include'))
    .filter((folder) => existsSync(folder));
  if (!includeFolders.some((folder) => existsSync(path.join(folder, 'cuda_runtime_api.h')))) {
    throw new ToolError(`${toolkit} is not a CUDA toolkit: it has no include/cuda_runtime_api.h`);
  }
  const named = [process.env.CUDAHOSTCXX, process.env.CXX, 'g++', 'c++', 'clang++'];
  const compiler = named.map((name) => (name ? findProgram(name) : undefined)).find((found) => found !== undefined);
  if (!compiler)
    throw new ToolError('reading a toolkit takes a C++ compiler. Install g++, or name one in CUDAHOSTCXX.');
  return { compiler, includeFolders };
}

function preprocess({ compiler, includeFolders }: HeaderSource, input: string, purpose: string, flags: string[]) {
  // The toolkit's own headers come first, even before a folder that is the compiler's by default.
  const args = ['-E', '-w', '-std=c++17', ...includeFolders.flatMap((folder) => ['-I', folder]), ...flags];
  return captureOutput({ program: compiler, args: [...args, '-x', 'c++', '-'], input }, purpose);
}

/** Whether the compiler finds the library's first header, in the toolkit or on its own search path. */
export function hasLibrary(source: HeaderSource, { headers, title }: LibraryDescription): boolean {
  const probe = `#if __has_include(<${headers[0]}>)\nfound\n#endif\n`;
  return preprocess(source, probe, `look for ${title}`, ['-P']).includes('found');
}

/** The library's own part of its preprocessed headers, and the plain names that macros give its versioned functions. */
function readOwnText(source: HeaderSource, library: LibraryDescription, flags: string[]) {
  const includes = [...library.headers, 'cuda_runtime_api.h'].map((header) => `#include <${header}>\n`).join('');
  const probe = `enum probe { library = ${library.version}, toolkit = CUDART_VERSION };\n`;
  const output = preprocess(source, includes + probe, `read the headers of ${library.title}`, ['-dD', ...flags]);
  const pieces = output.split(/^# \d+ "(?:.*\/)?(.*)".*\n/m); // each file's name, then its text
  const textOf = (wanted: RegExp) => pieces.filter((_, i) => i % 2 === 0 && wanted.test(pieces[i - 1] ?? '')).join('');
  const own = textOf(library.files);
  const aliases = [...own.matchAll(/^#define (\w+) (?:\w+\()?(\w+)\)?\s*(?:\/[/*].*)?$/gm)];
  return {
    // A comment after a directive may run on for several lines.
    text: own.replace(/^#.*?(?=\/\*|$)/gm, '').replace(/\b__null\b/g, 'nullptr'),
    probe: textOf(/^<stdin>$/),
    aliasOf: new Map(
      aliases.flatMap(([, alias = '', name = '']) =>
        alias !== name && alias === name.replace(/_v\d+/, '') ? [[name, alias]] : [],
      ),
    ),
  };
}

async function readStatuses(text: string, library: LibraryDescription): Promise<Status[]> {
  if (library.statusesOf) return [];
  const name = library.statusEnum ?? library.statusType;
  const enumerators = await readEnum(text, name);
  if (!enumerators) throw new ToolError(`the headers of ${library.title} do not define enum ${name}`);
  return enumerators
    .filter(({ name }) => name !== library.notAStatus)
    .filter(({ value }, index) => enumerators.findIndex((other) => other.value === value) === index)
    .map(({ name, value, comment }) => {
      const fatal = library.hasFatalStatuses && (ASKS_FOR_NEW_PROCESS.test(comment) || ALSO_FATAL.test(name));
      return { name, code: value, ...(fatal && { fatal }) };
    })
    .sort((left, right) => left.code - right.code);
}

function toApiFunction({ name, parameters, templateParameters, deprecated }: HeaderFunction): ApiFunction {
  return {
    name,
    parameters,
    ...(templateParameters && { templateParameters }),
    ...(deprecated && { deprecatedSince: 0 }),
  };
}

export async function readLibrary(source: HeaderSource, library: LibraryDescription): Promise<LibraryModel> {
  const { text, probe, aliasOf } = readOwnText(source, library, library.hasFatalStatuses ? ['-C'] : []);
  const [version = 0, toolkit = 0] = (await readEnum(probe, 'probe'))?.map(({ value }) => value) ?? [];
  if (toolkit < OLDEST_TOOLKIT) {
    throw new ToolError(
      `the toolkit is ${formatVersion(toolkit)}, and cuguard needs ${formatVersion(OLDEST_TOOLKIT)} or later`,
    );
  }

  const functions = new Map<string, ApiFunction>();
  const addFunctions = async (code: string, more: Partial<ApiFunction>) => {
    for (const found of await readFunctions(code)) {
      if (found.returns !== library.statusType || found.variadic || library.skip?.test(found.name)) continue;
      const name = aliasOf.get(found.name) ?? found.name;
      const symbol = library.hasOptionalAliases && name !== found.name ? { symbol: found.name } : {};
      const each = { ...toApiFunction(found), name, ...symbol, ...more };
      if (!functions.has(identityOf(each))) functions.set(identityOf(each), each);
    }
  };
  await addFunctions(text, {});
  if (library.hasNvccFunctions)
    await addFunctions(readOwnText(source, library, ['-D__CUDACC__', '-D__NV_NO_HOST_COMPILER_CHECK']).text, {
      nvccOnly: true,
    });
  return { versions: [version], statuses: await readStatuses(text, library), functions: [...functions.values()] };
}

/** A toolkit's version, such as 13020, as "CUDA 13.2". */
function formatVersion(version: number): string {
  return `CUDA ${Math.floor(version / 1000)}.${Math.floor((version % 1000) / 10)}`;
}
