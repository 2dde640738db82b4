// The repository's macros that are defined at a place in a file.
import type { Project } from '../project/project.ts';
import type { Definition } from '../project/summary.ts';

const macrosIn = (project: Project, file: string) =>
  project.summaries.get(file)?.definitions.filter(({ kind }) => kind === 'macro') ?? [];

/** Those that a file defines or includes between two offsets. What `except` includes is not followed. */
export function macrosBetween(project: Project, file: string, from: number, to: number, except = file): Definition[] {
  const isBetween = ({ offset }: { offset: number }) => offset >= from && offset < to;
  const reached = new Set(
    project.includes
      .from(file)
      .filter(isBetween)
      .map((each) => each.file),
  );
  for (const each of reached)
    if (each && each !== except) for (const next of project.includes.from(each)) reached.add(next.file);
  const included = [...reached].flatMap((each) =>
    each && each !== file && each !== except ? macrosIn(project, each) : [],
  );
  return [...macrosIn(project, file).filter(isBetween), ...included];
}

/** Those that any file has defined when it includes this one, or undefined if one does so inside braces. */
export function macrosOfIncluders(project: Project, file: string): Definition[] | undefined {
  const macros = new Set<Definition>();
  const files = new Set([file]);
  for (const each of files) {
    for (const { includer, offset, atFileScope } of project.includes.of(each)) {
      if (!atFileScope) return undefined;
      for (const macro of macrosBetween(project, includer, 0, offset, file)) macros.add(macro);
      files.add(includer);
    }
  }
  return [...macros];
}
