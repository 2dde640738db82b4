// Where in the repository a name is used.
import { type Body, isName } from '@cuguard/cuda-source';
import { meaningsAt } from '../../analysis/meanings.ts';
import { addTo, oncePer } from '../../maps.ts';
import type { Project, Unit } from '../../project/project.ts';
import { Source } from '../../project/source.ts';
import type { Definition } from '../../project/summary.ts';

/** A token in a body. */
export interface Spot {
  unit: Unit;
  index: number;
}

const indexOf = oncePer(
  (project: Project) => project,
  (project) => {
    const files = new Map<string, string[]>();
    for (const file of project.summaries.keys()) {
      for (const word of new Set(Source.read(file).text.match(/[A-Za-z_]\w*/g))) addTo(files, word, file);
    }
    return files;
  },
);

/** Comments count too. */
export const filesNaming = (project: Project, name: string): string[] => indexOf(project).get(name) ?? [];

/** The files in which a name can mean what it does in `home`, because both include a file that has it, or are one. */
export function filesSharing(project: Project, name: string, home: string): string[] {
  const { includes } = project;
  const naming = filesNaming(project, name);
  const reached = includes.reachedFrom(home);
  const sharing = new Set(naming.filter((file) => reached.has(file)));
  for (const file of sharing) for (const { includer } of includes.of(file)) sharing.add(includer);
  return naming.filter((file) => sharing.has(file));
}

const positionsIn = oncePer(
  (body: Body) => body,
  (body) => {
    const positions = new Map<string, number[]>();
    body.forEachToken((word, index) => {
      if (isName(word)) addTo(positions, word, index);
    });
    return positions;
  },
);

/** Each place where a file's functions and macros have a name, once for each reading. */
export function spotsOf(project: Project, file: string, name: string): Spot[] {
  const source = project.source(file);
  return source.bodies.flatMap((body) =>
    (positionsIn(body).get(name) ?? []).map((index) => ({ unit: { project, source, body }, index })),
  );
}

/** What the name at a token may call. The name of a class stands for its constructors. */
export function calleesAt(unit: Unit, index: number): Definition[] {
  const name = unit.body.tokens.at(index);
  return unit.project.classes.has(name) ? unit.project.named(name) : meaningsAt(unit, index).definitions;
}

/** For a message, as in "main.cu:12". */
export const placeOf = ({ unit: { source, body }, index }: Spot): string => source.placeOf(body, index);

/** The names that `isWanted` accepts, and those of the functions and macros that may lead to one. */
export function namesLeadingTo(project: Project, isWanted: (name: string) => boolean): Set<string> {
  const definitions = [...project.summaries.values()].flatMap((summary) => summary.definitions);
  return project.leadingTo([...new Set(definitions.flatMap(({ mentions }) => mentions))].filter(isWanted));
}
