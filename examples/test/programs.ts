// Where the native suite's programs are.
import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';

export const build = path.resolve(import.meta.dirname, '../build');

export const programOf = (example, program) => path.join(build, 'faults', example, program);

export function whyNotBuilt(example, program) {
  const note = `${programOf(example, program)}.missing`;
  return existsSync(note) ? readFileSync(note, 'utf8') : '';
}
