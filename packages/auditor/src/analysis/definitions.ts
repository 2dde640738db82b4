// Questions about the macro or function that a call leads to, which need no analysis of its body.
import type { Problem } from '../finding.ts';
import { parameterNames } from '../project/declarations.ts';
import type { Project, Unit } from '../project/project.ts';
import type { Definition } from '../project/summary.ts';
import { meaningsAt } from './meanings.ts';
import { occurrencesIn } from './variables.ts';

function throughRenames(project: Project, definitions: Definition[], file: string, depth: number): Definition[] {
  return definitions.flatMap((definition) => {
    const { forwards, takesArguments } = definition;
    const isAlias = forwards && !takesArguments && !forwards.calls && depth < 3;
    const inner = isAlias ? meaningsOf(project, forwards.name, file, depth + 1) : [];
    return inner.length > 0 ? inner : [definition];
  });
}

/** The definitions that a name may mean, seen through macros that only rename. */
export function meaningsOf(project: Project, name: string, file: string, depth = 0): Definition[] {
  return throughRenames(project, project.resolve(name, file), file, depth);
}

/** The same for the name at a token, by what is in force there. */
export function meaningsOfCallee(unit: Unit, callee: number): Definition[] {
  const { definitions, isCertain } = meaningsAt(unit, callee);
  return isCertain ? throughRenames(unit.project, definitions, unit.source.path, 0) : [];
}

/** The positions at which a macro puts an argument into code. */
export function expansionsOf({ body }: Unit, position: number): number[] {
  const { tokens } = body;
  const names = parameterNames(body);
  const isVariadic = tokens.at(body.head.to - 2) === '...';
  const name = names[isVariadic ? Math.min(position, names.length - 1) : position] ?? '';
  const isText = (index: number) =>
    tokens.at(index - 1) === '#' || (tokens.at(index - 1) === '##' && tokens.at(index - 2) !== ',');
  return (occurrencesIn(body).get(name) ?? []).filter((index) => !isText(index) && tokens.at(index + 1) !== '##');
}

/** A problem with a definition as a whole. */
export function flawIn({ source, body }: Unit, flaw: string): Problem {
  return source.problem(body, { from: body.nameAt, to: body.nameAt + 1 }, `${body.name} ${flaw}`);
}
