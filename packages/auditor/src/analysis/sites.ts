// The calls and launches in a body.
import { type Launch, type Span, type Step, isName, opensChevrons, readLaunch } from '@cuguard/cuda-source';
import { oncePer } from '../maps.ts';
import { isCubClass } from '../project/cub.ts';
import { followsType, isMember, startOfName } from '../project/declarations.ts';
import { type Project, type Unit, isStatusType, libraryOf } from '../project/project.ts';
import { macrosAt } from './meanings.ts';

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
  /** Whether CUDA's last error also holds a failure of this call. */
  isInLastError: boolean;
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
      definitions.flatMap(({ forwards }) =>
        forwards && (libraryOf(forwards.name) ?? isCubClass(forwards.qualifier)) ? [forwards.name] : [],
      ),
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

/** "DeviceReduce::Sum", if a name is that of one of CUB's algorithms. */
function cubTarget({ project }: Unit, qualifier: string, name: string, isInCub: boolean): string | undefined {
  return isCubClass(qualifier) && (isInCub || !project.classes.has(qualifier)) ? `${qualifier}::${name}` : undefined;
}

/** The name of the library's function or of CUB's that is written at a token, if one is. */
export function statusFunctionAt(unit: Unit, index: number): string | undefined {
  const { tokens } = unit.body;
  const name = tokens.at(index);
  if (!isMember(tokens, index)) return libraryOf(name) && !isRedefined(unit, name) ? name : undefined;
  if (tokens.at(index - 1) !== '::') return undefined;
  return cubTarget(unit, tokens.at(index - 2), name, tokens.match(index - 4, 'cub', '::'));
}

interface Target {
  target: string;
  /** Whether parentheses must follow the name to call it. */
  needsArguments: boolean;
}

/** The function that a macro, which is used at this token, stands for. */
function targetOfMacro(unit: Unit, index: number, name: string, depth = 0): Target | undefined {
  if (depth > LONGEST_CHAIN_OF_MACROS || !aliasesIn(unit.project).has(name)) return undefined;
  for (const { forwards, takesArguments } of macrosAt(unit, index, name).slice(0, 3)) {
    if (!forwards) continue;
    const isDirect = libraryOf(forwards.name) !== undefined && !isRedefined(unit, forwards.name);
    const target = forwards.qualifier
      ? cubTarget(unit, forwards.qualifier, forwards.name, false)
      : isDirect && forwards.name;
    const inner = target
      ? { target, needsArguments: true }
      : !forwards.qualifier && targetOfMacro(unit, index, forwards.name, depth + 1);
    if (inner) return { ...inner, needsArguments: takesArguments || (!forwards.calls && inner.needsArguments) };
  }
  return undefined;
}

function targetAt(unit: Unit, index: number): Target | undefined {
  const { tokens } = unit.body;
  const target = statusFunctionAt(unit, index);
  if (target) return { target, needsArguments: true };
  return isMember(tokens, index) || libraryOf(tokens.at(index))
    ? undefined
    : targetOfMacro(unit, index, tokens.at(index));
}

function readCall(unit: Unit, index: number): Call | 'unclear' | undefined {
  const { tokens, flow } = unit.body;
  const found = /^##?$/.test(tokens.at(index - 1)) ? undefined : targetAt(unit, index);
  const opener = found?.needsArguments ? tokens.argumentsOf(index) : undefined;
  if (!found || opener === -1) return undefined;
  const step = flow.stepAt(index);
  if (!step) return 'unclear';
  const from = Math.max(step.from, startOfName(tokens, index));
  if (from > step.from && followsType(tokens, from)) return undefined;
  const { target } = found;
  // CUB returns the runtime's statuses, but takes them out of the last error, or never puts them there.
  const library = libraryOf(target);
  return {
    from,
    to: opener === undefined ? index + 1 : tokens.skip(opener),
    step,
    name: isMember(tokens, index) ? target : tokens.at(index),
    target,
    library: library ?? 'runtime',
    isInLastError: library === 'runtime' && target !== 'cudaGetLastError',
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
      } else if ((libraryOf(word) ?? (aliases.has(word) || isCubClass(tokens.at(index - 2)))) && isName(word)) {
        const call = readCall(unit, index);
        if (call === 'unclear') sites.unclear.push(index);
        else if (call) sites.calls.push(call);
      }
    });
    return sites;
  },
);
