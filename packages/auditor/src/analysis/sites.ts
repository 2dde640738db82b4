// The calls and launches in a body.
import { type Launch, type Span, type Step, isName, opensChevrons, readLaunch } from '@cuguard/cuda-source';
import { oncePer } from '../maps.ts';
import { followsType, isMember } from '../project/declarations.ts';
import { type Project, type Unit, isStatusType, libraryOf } from '../project/project.ts';

const LONGEST_CHAIN_OF_MACROS = 8;
// The first cuBLAS API has the same names for these, and returns a value or nothing.
const LEGACY_BLAS = /^cublas(?:[SDCZ](?!et|reate|estroy)|I[sdcz])[a-z0-9]+$/;

export interface Call extends Span {
  step: Step;
  /** As written. */
  name: string;
  /** The library's function, which differs from `name` if that is a macro. */
  target: string;
  library: string;
  /** Those of `name`. */
  arguments: Span[];
}

export interface LaunchSite extends Launch {
  step: Step;
}

export interface Sites {
  calls: Call[];
  launches: LaunchSite[];
  /** Where one starts that could not be read. */
  unclear: number[];
}

/** The names of macros that may stand for a function that returns a status. */
export const aliasesIn = oncePer(
  (project: Project) => project,
  (project) => {
    const forwarded = [...project.summaries.values()].flatMap(({ definitions }) =>
      definitions.flatMap(({ forwards }) => (forwards && libraryOf(forwards.name) ? [forwards.name] : [])),
    );
    return project.leadingTo(forwarded, ({ forwards }) => forwards !== undefined);
  },
);

function isRedefined({ project, source }: Unit, name: string): boolean {
  if (LEGACY_BLAS.test(name) && project.includes.reaches(source.path, 'cublas.h')) return true;
  return project
    .visible(name, source.path)
    .filter(({ kind }) => kind !== 'macro')
    .flatMap((definition) => project.unitsOf(definition))
    .some(({ body }) => !body.tokens.slice({ from: body.head.from, to: body.nameAt }).some(isStatusType));
}

/** The library's function that a name stands for, and whether parentheses must follow the name to call it. */
function targetOf(unit: Unit, name: string, depth = 0): { target: string; needsArguments: boolean } | undefined {
  if (libraryOf(name)) return isRedefined(unit, name) ? undefined : { target: name, needsArguments: true };
  if (depth > LONGEST_CHAIN_OF_MACROS || !aliasesIn(unit.project).has(name)) return undefined;
  for (const { forwards, takesArguments } of unit.project.resolve(name, unit.source.path).slice(0, 3)) {
    const inner = forwards && targetOf(unit, forwards.name, depth + 1);
    if (inner) return { ...inner, needsArguments: takesArguments || (!forwards.calls && inner.needsArguments) };
  }
  return undefined;
}

function readCall(unit: Unit, index: number): Call | 'unclear' | undefined {
  const { tokens, flow } = unit.body;
  const name = tokens.at(index);
  if (isMember(tokens, index) || /^##?$/.test(tokens.at(index - 1))) return undefined;
  const found = targetOf(unit, name);
  const opener = found?.needsArguments ? tokens.argumentsOf(index) : undefined;
  if (!found || opener === -1) return undefined;
  const step = flow.stepAt(index);
  if (!step) return 'unclear';
  const from = tokens.at(index - 1) === '::' && index > step.from ? index - 1 : index;
  if (from > step.from && followsType(tokens, from)) return undefined;
  return {
    from,
    to: opener === undefined ? index + 1 : tokens.skip(opener),
    step,
    name,
    target: found.target,
    library: libraryOf(found.target) ?? '',
    arguments: opener === undefined ? [] : tokens.split(tokens.inside(opener)),
  };
}

export const sitesOf = oncePer(
  ({ body }: Unit) => body,
  (unit): Sites => {
    const { body, project } = unit;
    const { tokens } = body;
    const aliases = aliasesIn(project);
    const sites: Sites = { calls: [], launches: [], unclear: [] };
    body.forEachToken((word, index) => {
      if (word === '<' && opensChevrons(tokens, index)) {
        const step = body.flow.stepAt(index);
        const launch = step && readLaunch(tokens, index, step);
        if (launch) sites.launches.push({ ...launch, step });
        else sites.unclear.push(index);
      } else if ((libraryOf(word) ?? aliases.has(word)) && isName(word)) {
        const call = readCall(unit, index);
        if (call === 'unclear') sites.unclear.push(index);
        else if (call) sites.calls.push(call);
      }
    });
    return sites;
  },
);
