// Calls of the repository's own functions that return a library's status, or a code that stands for one.
import { LIBRARIES } from '@cuguard/catalog';
import { type Body, type Span, guardsOf, isName } from '@cuguard/cuda-source';
import { DEEPEST_CALL } from '../limits.ts';
import { oncePer, remember } from '../maps.ts';
import { startOfName } from '../project/declarations.ts';
import { type Project, type Unit, isStatusType, libraryOf } from '../project/project.ts';
import type { Definition } from '../project/summary.ts';
import { callReportedByResult } from './error-codes.ts';
import { READERS } from './events.ts';
import { declaresAt } from './locals.ts';
import { meaningsAt } from './meanings.ts';
import { type Call, sitesOf } from './sites.ts';

const LONGEST_CHAIN_OF_MACROS = 8;
const SUCCESS = /^\(?(?:\w*(?:Success|SUCCESS)|0)\)?$/;
const NAMES_A_FATAL_CHECK = /^(?!.*return).*(?:check|chk|safe|verify|throw)/i;
// An object of an unknown class that has one of these is most likely the standard library's.
const STANDARD_METHOD =
  /^(?:assign|clear|close|emplace\w*|erase|fill|flush|insert|join|lock|open|pop\w*|push\w*|read|release|reserve|reset|resize|store|swap|unlock|wait|write)$/;

type Status = Pick<Call, 'library' | 'isInLastError'>;

function libraryOfType(type: string): string | undefined {
  const stem = (name = '') => name.replace(/_t$/, '');
  return LIBRARIES.find(({ statusType, statusEnum }) => stem(type) === stem(statusType) || type === statusEnum)?.name;
}

const hasResult = (returns: string[]) => returns.length > 0 && !returns.includes('void');

const memoryOf = oncePer(
  (project: Project) => project,
  (project) => {
    const summaries = [...project.summaries.values()];
    const aliases = new Map(summaries.flatMap(({ statusAliases }) => statusAliases));
    const isStatus = (word: string) => isStatusType(word) || aliases.has(word);
    const mayReturnOne = ({ returns, mentions }: Definition) =>
      returns.some(isStatus) || (hasResult(returns) && mentions.some((name) => libraryOf(name)));
    const functions = summaries.flatMap(({ definitions }) => definitions.filter(mayReturnOne));
    return {
      depth: 0,
      isStatus,
      aliases,
      names: project.leadingTo(
        functions.map(({ name }) => name).filter((name) => name && !libraryOf(name)),
        ({ forwards, returns }) => forwards !== undefined || hasResult(returns),
      ),
      statuses: new Map<Definition, Status | undefined>(),
    };
  },
);

/** The names that may be such functions, or macros that stand for a call of one. */
export const ownStatusFunctionsIn = (project: Project): Set<string> => memoryOf(project).names;

const valuesReturnedBy = ({ flow }: Body) =>
  flow.steps.filter(({ kind }) => kind === 'return').map(({ from, to }) => ({ from: from + 1, to }));

/** Whether a variable is given to a check, or decides a throw or an exit, after it was last set. */
function isCheckedBefore({ tokens, flow }: Body, value: Span): boolean {
  const name = tokens.spell(value);
  const before = flow.steps.filter(({ to }) => to < value.from);
  const stores = (step: Span) => tokens.slice(step).some((_, offset) => tokens.match(step.from + offset, name, '='));
  return before.slice(before.findLastIndex(stores) + 1).some((step) => {
    if (step.next.length === 0) return guardsOf(step).some(({ condition }) => tokens.slice(condition).includes(name));
    return step.kind === 'plain' && NAMES_A_FATAL_CHECK.test(tokens.at(step.from)) && tokens.slice(step).includes(name);
  });
}

/** One that deals with every failure itself, and returns only success, has nothing to tell its caller. */
function canReturnFailure({ project, source, body }: Unit): boolean {
  const { tokens } = body;
  if (valuesReturnedBy(body).some((value) => !SUCCESS.test(tokens.spell(value)) && !isCheckedBefore(body, value)))
    return true;
  const names = new Set(tokens.slice(body).filter(isName));
  for (const name of names) {
    if (!project.isDefined(name) && /^[A-Z_]*(?:RETURN|TRY)/.test(name)) return true;
    for (const macro of project.resolve(name, source.path).filter(({ kind }) => kind === 'macro')) {
      if (project.unitsOf(macro).some((each) => each.body.tokens.words.includes('return'))) return true;
      for (const inner of macro.mentions) names.add(inner);
    }
  }
  return false;
}

function statusOfFunction(unit: Unit, { returns, mentions }: Definition): Status | undefined {
  const { project, body } = unit;
  const { tokens, parameters = [] } = body;
  const { isStatus, aliases } = memoryOf(project);
  // One that is given a status is a check, and what becomes of that status is followed from its own call.
  if (parameters.some((each) => tokens.slice(each).some(isStatus)) || !canReturnFailure(unit)) return undefined;
  const { calls } = sitesOf(unit);
  const type = returns.find(isStatus);
  const values = valuesReturnedBy(body);
  const returned = calls.filter((call) => values.some(({ from, to }) => call.from === from && call.to === to));
  const library = type ? libraryOfType(aliases.get(type) ?? type) : returns.includes('auto') && returned[0]?.library;
  const onlyForwards = returned.length === values.length && returned.every(({ isInLastError }) => isInLastError);
  if (library) return { library, isInLastError: onlyForwards && !mentions.some((name) => READERS.includes(name)) };
  return hasResult(returns) && body.name !== 'main' ? statusBehindResult(unit) : undefined;
}

function statusBehindResult(unit: Unit): Status | undefined {
  const memory = memoryOf(unit.project);
  if (memory.depth > DEEPEST_CALL) return undefined;
  memory.depth++;
  const call = callReportedByResult(unit, [...sitesOf(unit).calls, ...ownCallsIn(unit)]);
  memory.depth--;
  return call && { library: call.library, isInLastError: false };
}

/** The status that all of these return, if they do. */
function statusOf(project: Project, definitions: Definition[], depth = 0): Status | undefined {
  const statuses = definitions.map((definition) =>
    remember(memoryOf(project).statuses, definition, () => {
      memoryOf(project).statuses.set(definition, undefined); // for one that comes back to itself
      const [unit] = project.unitsOf(definition);
      const { kind, forwards } = definition;
      if (!unit || kind !== 'macro')
        return project
          .unitsOf(definition)
          .map((each) => statusOfFunction(each, definition))
          .find(Boolean);
      if (!forwards || depth > LONGEST_CHAIN_OF_MACROS) return undefined;
      const inner = unit.body.tokens.words.indexOf(forwards.name, unit.body.from);
      return statusOf(project, meaningsAt(unit, inner).definitions, depth + 1);
    }),
  );
  return statuses.every((status) => status !== undefined) ? statuses[0] : undefined;
}

/** Where the expression that names a method starts, as in "all[i]->get().name". */
function startOfCall({ tokens }: Body, index: number, limit: number): number {
  let start = startOfName(tokens, index);
  while (start > limit && /^(?:\.|->|template)$/.test(tokens.at(start - 1))) {
    let object = start - (tokens.at(start - 1) === 'template' ? 3 : 2);
    while (
      /^[)\]]$/.test(tokens.at(object)) &&
      tokens.partner(object) > limit &&
      /^[\w)\]>]/.test(tokens.at(tokens.partner(object) - 1))
    )
      object = tokens.calleeOf(tokens.partner(object));
    start = tokens.at(object) === ')' ? tokens.partner(object) : startOfName(tokens, object);
  }
  return Math.max(start, limit);
}

function readOwnCall(unit: Unit, index: number): Call | undefined {
  const { project, body } = unit;
  const { tokens } = body;
  const name = tokens.at(index);
  const step = body.flow.stepAt(index);
  if (!step || declaresAt(body, index) || tokens.at(index - 1).startsWith('#')) return undefined;
  const { definitions, isCertain } = meaningsAt(unit, index);
  const opener = tokens.argumentsOf(index);
  const isCalled =
    opener > 0 || definitions.every(({ takesArguments, forwards }) => !takesArguments && forwards?.calls);
  const status = isCalled && (isCertain || !STANDARD_METHOD.test(name)) && statusOf(project, definitions);
  if (!status) return undefined;
  const span = { from: startOfCall(body, index, step.from), to: tokens.skip(Math.max(index, opener)) };
  return {
    ...span,
    ...status,
    step,
    name,
    target: name,
    arguments: opener < 0 ? [] : tokens.split(tokens.inside(opener)),
  };
}

export function ownCallsIn(unit: Unit): Call[] {
  const names = ownStatusFunctionsIn(unit.project);
  const calls: Call[] = [];
  unit.body.forEachToken((word, index) => {
    const call = names.has(word) && readOwnCall(unit, index);
    if (call) calls.push(call);
  });
  return calls;
}
