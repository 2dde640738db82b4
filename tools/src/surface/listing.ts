// Every name that a release promises to keep, as a line of text.
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { generate } from '@cuguard/api';
import { RULES } from '@cuguard/auditor';
import { LIBRARY_NAMES, findToolkit } from '@cuguard/catalog';
import {
  PROJECT_TEMPLATES,
  captureOutput,
  kernelTemplates,
  listFiles,
  packageRoot,
  settingsJsonSchema,
} from '@cuguard/core';
import { FINDING_IDS } from '@cuguard/doctor';
import { CUGUARD } from '../bench/run-measured.ts';
import { toolkitHeaders } from '../toolkit-headers.ts';
import { cppSurface } from './cpp.ts';
import { typeScriptSurface } from './typescript.ts';

export const SURFACE_FOLDER = path.join(packageRoot, 'tools/released/surface');

const read = (file: string) => readFileSync(file, 'utf8');
const matches = (text: string, pattern: RegExp) => [...text.matchAll(pattern)].map(([, found = '']) => found);
const labelled = (label: string, names: readonly string[]) => names.map((name) => `${label} ${name}`);

function commands(): string[] {
  const help = (...words: string[]) =>
    captureOutput({ program: process.execPath, args: [CUGUARD, ...words, '--help'] }, 'give its help');
  return matches(help().split('Commands:')[1] ?? '', /^ {2}(?!help)(\w+)/gm).flatMap((name) => {
    const text = help(name).replace(/\n {4,}/g, ' ');
    const flags = [...text.matchAll(/^ {2}(--\S+(?: [<[]\S+)?).*?(?:\(choices: (.*?)(?:, \w+: .*)?\))?$/gm)];
    return labelled(`cuguard ${name}`, [
      /^Usage: cuguard \w+ (.*)/.exec(text)?.[1] ?? '',
      ...flags.flatMap(([, flag = '', choices = '']) => [flag, ...labelled(flag, matches(choices, /"(\w+)"/g))]),
    ]);
  });
}

function settings(): string[] {
  interface Schema {
    type: string;
    enum?: string[];
    items?: Schema;
    properties: Record<string, Schema>;
  }
  return Object.entries((settingsJsonSchema(LIBRARY_NAMES) as Schema).properties).flatMap(
    ([key, { type, items, enum: values }]) =>
      labelled(`cuguard.json ${key}:`, [type, ...(items?.enum ?? values ?? []).map((value) => `"${value}"`)]),
  );
}

function wrappers(folder: string): string[] {
  return LIBRARY_NAMES.flatMap((library) => {
    const text = read(path.join(folder, 'api', `${library}.hpp`));
    const namesIn = (namespace: string) => {
      const [code = ''] = new RegExp(`^namespace ${namespace} \\{.*?// namespace ${namespace}$`, 'ms').exec(text) ?? [];
      return matches(code, /^(?:using |[A-Z[].*? )([a-z]\w*|[A-Z]\w*)(?:\(| =)/gm).map(
        (name) => `${namespace}::${name}`,
      );
    };
    return labelled(library, [...namesIn('checked'), ...namesIn('owned')]);
  });
}

function switches(folder: string): string[] {
  const files = listFiles(folder).filter((file) => !file.startsWith('kernels/'));
  const text = files.map((file) => read(path.join(folder, file))).join('');
  const cmake = read(path.join(folder, 'cuguard.cmake'));
  const runtime = [
    'check.hpp',
    'device.cuh',
    'detail/handles.hpp',
    'cuguard.cuh',
    'graph.hpp',
    'recovery.hpp',
    'cpu/cuda_runtime.h',
  ];
  const code = [...runtime, ...files.filter((file) => file.startsWith('detail/statuses/'))].map((file) =>
    read(path.join(folder, file)),
  );
  const facts = matches(
    code.join('').replace(/^ *\/\/.*/gm, ''),
    /(?:\bfact\(\s*"(?=\w+")|(?<=[" ])\{(?=\w+\}(?:[" ]|,[" ][a-z])))([a-z_]+)/g,
  );
  // Every argument is optional, so a later release may add one at the end.
  const usages = matches(cmake, /"usage: (.*)"/g).flatMap((usage) =>
    [...usage.matchAll(/\]/g)].map(({ index }) => `${usage.slice(0, index + 1)})`),
  );
  return [
    ...labelled(
      'file',
      files.filter((file) => !/^\.|(?:^|\/)detail\//.test(file)),
    ),
    ...labelled('macro', matches(text, /^#define (CUGUARD_(?!DETAIL|ON_FAILURE)\w+(?:\(.*?\))?)/gm)),
    ...labelled('switch', matches(text, /^#if(?:n?def |.*defined\()(CUGUARD_(?!DETAIL)\w+)/gm)),
    ...labelled('environment', matches(text, /getenv\("(CUGUARD_\w+)"/g)),
    ...labelled('fact', facts),
    // The module passes the other names to the compiler. They are switches, not variables of CMake.
    ...labelled('cmake', [...usages, ...matches(cmake, /\b(?!CUGUARD_COMPILED)(CUGUARD_[A-Z]+(?:_CHECK)?)\b/g)]),
  ];
}

/** The lines of each file in SURFACE_FOLDER, as the source now has them. */
export async function presentSurface(): Promise<Map<string, string[]>> {
  const cwd = mkdtempSync(path.join(tmpdir(), 'cuguard-surface-'));
  try {
    writeFileSync(path.join(cwd, 'none.cu'), '');
    const { folder } = await generate({ cwd, kernels: ['none.cu'], bindings: ['node'] });
    const parts = {
      'commands.txt': [
        ...commands(),
        ...settings(),
        ...labelled('project template', Object.keys(PROJECT_TEMPLATES)),
        ...labelled('kernel template', kernelTemplates()),
        ...labelled(
          'audit rule',
          RULES.map(({ id }) => id),
        ),
        ...labelled('doctor finding', FINDING_IDS),
      ],
      'cpp.txt': [...switches(folder), ...cppSurface(path.dirname(folder), toolkitHeaders(findToolkit().nvcc))],
      'libraries.txt': wrappers(folder),
      'typescript.txt': [
        ...labelled('cuguard', typeScriptSurface(path.join(packageRoot, 'packages/api/src/public.d.ts'))),
        ...labelled('node', typeScriptSurface(path.join(folder, 'node/index.ts'))),
      ],
    };
    return new Map(Object.entries(parts).map(([file, lines]) => [file, [...new Set(lines)].sort()]));
  } finally {
    rmSync(cwd, { recursive: true });
  }
}

export function listedSurface(name: string): string[] {
  const file = path.join(SURFACE_FOLDER, name);
  return existsSync(file) ? read(file).split('\n').filter(Boolean) : [];
}
