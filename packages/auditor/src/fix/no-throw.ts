// The code in which an exception ends the program, whatever its callers catch.
import { addTo, oncePer } from '../maps.ts';
import { mustNotThrow } from '../project/declarations.ts';
import { isCallOperator, isDeleter } from '../project/deleters.ts';
import type { Project, Unit } from '../project/project.ts';
import { scopesOf } from '../project/scopes.ts';
import type { Definition } from '../project/summary.ts';

const FARTHEST_CALLER = 3;

/** The files that give each name to a smart pointer, or call it in a deleter. */
const deleterNamesIn = oncePer(
  (project: Project) => project,
  (project) => {
    const files = new Map<string, string[]>();
    for (const [file, { deleters }] of project.summaries) for (const name of deleters) addTo(files, name, file);
    return files;
  },
);

function servesAsDeleter(project: Project, definition: Definition | undefined): boolean {
  if (!definition) return false;
  const files = deleterNamesIn(project).get(definition.name) ?? [];
  return files.some((file) => project.resolve(definition.name, file).includes(definition));
}

function isInDeleter(unit: Unit): boolean {
  const { project } = unit;
  return unit.body.lineage.some(
    (body) =>
      isDeleter(body) ||
      servesAsDeleter(project, project.definitionOf({ ...unit, body })) ||
      (isCallOperator(body) && deleterNamesIn(project).has(scopesOf(body).at(-1)?.name ?? '')),
  );
}

/** A function that must not throw, and calls this one. */
function guardedCaller(unit: Unit): string | undefined {
  const { project } = unit;
  const definition = project.definitionOf(unit);
  let callers = definition?.name ? [definition] : [];
  for (let depth = 0; depth < FARTHEST_CALLER; depth++) {
    callers = [...new Set(callers.flatMap((each) => project.callersOf(each)))];
    const found = callers.find((each) => each.mustNotThrow || servesAsDeleter(project, each));
    if (found) return found.name || 'a function';
  }
  return undefined;
}

export function whyMustNotThrow(unit: Unit): string | undefined {
  const { lineage, outermost } = unit.body;
  if (lineage.some(mustNotThrow)) return 'it is in a destructor or a noexcept function, which must not throw';
  if (isInDeleter(unit)) return "it runs in a smart pointer's deleter, which must not throw";
  const caller = guardedCaller({ ...unit, body: outermost });
  return caller && `${caller} must not throw, and calls ${outermost.name}`;
}
