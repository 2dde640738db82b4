// The models that ship with cuguard: a JSON file for each library, with an entry on each line.
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { packageRoot } from '@cuguard/core';
import type { Parameter } from '@cuguard/cuda-source';
import type { ApiFunction, LibraryModel } from './model.ts';

export const SNAPSHOT_FOLDER = path.join(packageRoot, 'packages/catalog/snapshot');

type StoredFunction = Omit<ApiFunction, 'parameters' | 'templateParameters'> & {
  parameters: string[];
  templateParameters?: string[];
};

// A parameter is stored as it is declared, with "@" before its name.
function store({ type, name, defaultValue }: Parameter): string {
  return type.replace('@', `@${name}`) + (defaultValue === undefined ? '' : ` = ${defaultValue}`);
}

function restore(stored: string): Parameter {
  const [, before = '', name = '', after = '', defaultValue] = /^([^@]*@)(\w*)(.*?)(?: = (.*))?$/s.exec(stored) ?? [];
  return defaultValue === undefined ? { type: before + after, name } : { type: before + after, name, defaultValue };
}

export function formatSnapshot({ versions, statuses, functions }: LibraryModel): string {
  const stored = functions.map(({ parameters, templateParameters, ...rest }) => ({
    ...rest,
    templateParameters: templateParameters?.map(store),
    parameters: parameters.map(store),
  }));
  const lines = (entries: object[]) => `[${entries.map((entry) => `\n${JSON.stringify(entry)}`).join()}\n]`;
  return `{"versions":${JSON.stringify(versions)},\n"statuses":${lines(statuses)},\n"functions":${lines(stored)}}\n`;
}

export function readSnapshot(library: string): LibraryModel {
  const text = readFileSync(path.join(SNAPSHOT_FOLDER, `${library}.json`), 'utf8');
  const model = JSON.parse(text) as Omit<LibraryModel, 'functions'> & { functions: StoredFunction[] };
  const functions = model.functions.map(({ parameters, templateParameters, ...rest }) => ({
    ...rest,
    parameters: parameters.map(restore),
    ...(templateParameters && { templateParameters: templateParameters.map(restore) }),
  }));
  return { ...model, functions };
}
