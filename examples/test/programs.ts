// Where the native suite's programs are.
import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';

export const build = path.resolve(import.meta.dirname, '../build');

export const programOf = (example, program) => path.join(build, 'faults', example, program);

export function whyNotBuilt(example, program) {
  const note = `${programOf(example, program)}.missing`;
  return existsSync(note) ? readFileSync(note, 'utf8') : '';
}

export const faults = path.resolve(import.meta.dirname, '../faults');
export const casesOf = (example) => JSON.parse(readFileSync(path.join(faults, example, 'cases.json'), 'utf8'));
