import path from 'node:path';

/** A path for a message: relative if it is below the current folder. */
export function describeFile(file: string): string {
  const relative = path.relative('.', file);
  return relative === '' || relative.split(path.sep)[0] === '..' ? file : relative;
}
