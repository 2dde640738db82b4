// What the definition of the repository's own check says of how to call it.
import { LIBRARIES } from '@cuguard/catalog';
import { expansionsOf, meaningsOf } from '../analysis/definitions.ts';
import { useOf } from '../analysis/expression.ts';
import { occurrencesIn } from '../analysis/variables.ts';
import { type Project, type Unit, isStatusType } from '../project/project.ts';
import { type Scope, scopesOf } from '../project/scopes.ts';
import type { Definition } from '../project/summary.ts';

const DEEPEST_MACRO = 5;

/** A check, as --macro names it. */
export interface OwnCheck {
  spelled: string;
  /** The namespaces or classes before its name. */
  qualifiers: string[];
  name: string;
  /** Where it comes from, if that is outside the repository and was given. */
  header: string | undefined;
}

const namesOf = (scopes: Scope[]) => scopes.map(({ name }) => `${name}::`).join('');

/** Those of some definitions of its name that it may mean. */
export function meantBy(project: Project, { qualifiers }: OwnCheck, definitions: Definition[]): Definition[] {
  if (qualifiers.length === 0) return definitions;
  const isMeant = ({ body }: Unit) =>
    body.kind === 'function' && `::${namesOf(scopesOf(body))}`.endsWith(`::${qualifiers.join('::')}::`);
  return definitions.filter((each) => project.unitsOf(each).some(isMeant));
}

/** How a site must write the check, given the definitions that it sees. */
export function spellingAt(
  { project, body: site }: Unit,
  check: OwnCheck,
  definitions: Definition[],
): { spelled: string } | string {
  const { name, qualifiers } = check;
  const bodies = definitions.flatMap((each) => project.unitsOf(each)).map(({ body }) => body);
  const here = namesOf(scopesOf(site));
  const [first] = bodies;
  if (!first || bodies.some((body) => body.kind !== 'function' || here.startsWith(namesOf(scopesOf(body)))))
    return check;
  const scopes = scopesOf(first);
  const spelled = namesOf(scopes) + name;
  if (bodies.some((body) => namesOf(scopesOf(body)) !== namesOf(scopes)))
    return `${name} is in several scopes; name one, as in --macro ${spelled}`;
  if (scopes.at(-1)?.kind === 'class' && !first.tokens.slice(first.head).includes('static'))
    return `${spelled} is a member function, which needs an object`;
  if (qualifiers.length === 0 && scopes.some(({ kind }) => kind !== 'namespace'))
    return `${name} may not be in scope here; if it can be called as ${spelled}, give --macro that name`;
  return { spelled };
}

/** For each use of an argument, the status type that it must have, or undefined if any may do. */
function typesTakenBy(
  project: Project,
  definitions: Definition[],
  position: number,
  depth = 0,
): (string | undefined)[] {
  if (definitions.length === 0 || depth > DEEPEST_MACRO) return [undefined];
  return definitions
    .flatMap((each) => project.unitsOf(each))
    .flatMap((unit) => {
      const { body, source } = unit;
      const { tokens, parameters } = body;
      if (body.kind !== 'macro') return [tokens.slice(parameters?.[position] ?? { from: 0, to: 0 }).find(isStatusType)];
      if (!parameters) {
        const meanings = meaningsOf(project, body.name, source.path).filter(({ takesArguments }) => takesArguments);
        return typesTakenBy(project, meanings, position, depth + 1);
      }
      return expansionsOf(unit, position).flatMap((from) => {
        const step = body.flow.stepAt(from);
        const use = step && useOf(body, { from, to: from + 1 }, step);
        if (use?.kind === 'argument')
          return typesTakenBy(
            project,
            meaningsOf(project, tokens.at(use.callee), source.path),
            use.position,
            depth + 1,
          );
        if (use?.kind !== 'stored') return [undefined];
        const [declared = use.variable] = occurrencesIn(body).get(tokens.at(use.variable)) ?? [];
        return [[tokens.at(declared - 1), tokens.at(declared - 2)].find(isStatusType)];
      });
    });
}

const stemOf = (type: string) => type.replace(/_t$/, '');

function librariesWith(type: string): string[] {
  const isIts = (each: string | undefined) => each !== undefined && stemOf(each) === stemOf(type);
  return LIBRARIES.filter(({ statusType, statusEnum }) => isIts(statusType) || isIts(statusEnum)).map(
    ({ name }) => name,
  );
}

/** Says so if these definitions only take the status of another library. */
export function whyWrongLibrary(
  project: Project,
  { spelled }: OwnCheck,
  definitions: Definition[],
  library: string,
): string | undefined {
  const types = typesTakenBy(project, definitions, 0);
  const [type] = types;
  if (!type || types.some((each) => !each || librariesWith(each).includes(library))) return undefined;
  const [own] = librariesWith(type);
  const choice = own === 'runtime' ? spelled : `${own}=${spelled}`;
  return `${spelled} takes a ${type}, which ${library} calls do not return. Use --macro ${choice}`;
}
