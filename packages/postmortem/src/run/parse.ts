import { InputError } from '@cuguard/core';
import { check, parseJson } from '../report/parse.ts';
import { RUN_FORMAT, type RunReport, runSchema } from './format.ts';

export const isRunReport = (text: string) => /^\s*\{/.test(text) && /"format"\s{0,20}:\s{0,20}"cuguard-run"/.test(text);

export function parseRunReport(source: string, text: string): RunReport {
  const value = parseJson(text);
  if (!value) throw new InputError(`${source} is cut off or damaged`);
  if ('version' in value && typeof value.version === 'number' && value.version > RUN_FORMAT.version)
    throw new InputError(`${source} is of version ${value.version}, which needs a newer cuguard`);
  return check(runSchema, value, source);
}
