import { readFileSync } from 'node:fs';
import path from 'node:path';
import { cuguard, scratch } from '@cuguard/tools/testing';

export function runJson(args, options) {
  const file = path.join(scratch(), 'run.json');
  const result = cuguard(['run', '--json', file, ...args], options);
  return { ...result, file, report: JSON.parse(readFileSync(file, 'utf8')) };
}
