// Whether every way to reach a site lets a check fail there.
//
// A chain of plain calls can be followed to its end. A lambda, a functor or a function pointer cannot: a destructor or
// an exit handler may call it. Such code counts as clean-up unless it allocates or starts work on the GPU.
import { type Body, guardsOf, looksLikeMacro } from '@cuguard/cuda-source';
import { calleesAround } from '../../analysis/expression.ts';
import { occurrencesIn } from '../../analysis/variables.ts';
import { followsType, startOfName } from '../../project/declarations.ts';
import type { Project, Unit } from '../../project/project.ts';
import { scopesOf } from '../../project/scopes.ts';
import type { Definition } from '../../project/summary.ts';
import { kindOf } from './call-kinds.ts';
import { type Lead, callersOf, outerDefinition, runsBeforeMain, searchOfCallers } from './callers.ts';
import { failurePathAt } from './handling.ts';
import { type Spot, placeOf } from './names.ts';
import { doesWork, isWork } from './work.ts';

const RUNS_LATER = /exit|signal|guard|scope|defer|final|clean|delet|_ptr$|^reset$/i;
const NAMES_A_CLEAN_UP = /free|destroy|release|delete|dealloc|close|clean|shut_?down|tear_?down|fini|deinit|dispose/i;
const MAY_CLEAN_UP = 'may run as clean-up, from a destructor or at exit';

/** Whether an exception that left this body would end the program. */
function mustNotThrow({ tokens, head, name }: Body): boolean {
  const spelled = tokens.spell(head);
  if (spelled.includes('noexcept(false)')) return false;
  return name.startsWith('~') || /\bnoexcept\b|\bthrow\(\)|_NOEXCEPT\b|\bnothrow\)/.test(spelled);
}

/** What a value is passed to: a function, or the type in "Guard name(value)". Empty if there is none. */
function receiverOf({ unit: { body }, index }: Spot): string {
  const { tokens } = body;
  const opener = tokens.enclosing(index);
  if (opener < (body.flow.stepAt(index)?.from ?? index)) return '';
  const callee = tokens.calleeOf(opener);
  const isVariable = followsType(tokens, callee) || tokens.at(callee - 1) === '>';
  return tokens.at(isVariable ? tokens.calleeOf(callee) : callee);
}

/** Why code that is passed on as a value at `spot` may be run where it must not fail. Completes "it ...". */
function whyRunsLater(spot: Spot, isWorker: boolean): string | undefined {
  const { project, source } = spot.unit;
  const receiver = receiverOf(spot);
  if (receiver === 'for_each') return undefined;
  // A scope guard is an object with a destructor, which a function may make.
  const made = project
    .resolve(receiver, source.path)
    .flatMap((each) => project.unitsOf(each))
    .flatMap(({ body: { tokens, head, nameAt, from, to } }) => {
      const type = tokens.slice({ from: head.from, to: startOfName(tokens, nameAt) });
      return type.includes('auto') ? tokens.slice({ from, to }) : type;
    });
  if (RUNS_LATER.test(receiver) || [receiver, ...made].some((name) => project.isDefined(`~${name}`)))
    return `is given to ${receiver} at ${placeOf(spot)}, and so ${MAY_CLEAN_UP}`;
  return isWorker ? undefined : `is passed on at ${placeOf(spot)}, and so ${MAY_CLEAN_UP}`;
}

/** Where a lambda is used other than by calling it. */
function handOversOf({ tokens, name, head, to, parent }: Body): number[] {
  if (!name) return tokens.at(to + 1) === '(' ? [] : [head.from];
  const isLocal = parent && followsType(tokens, head.from - 2);
  if (!isLocal) return [head.from];
  const isCalled = (index: number) => tokens.at(index + 1) === '(' || tokens.at(index + 1) === '.';
  return (occurrencesIn(parent).get(name) ?? []).filter((index) => index > to && !isCalled(index));
}

/** Completes "it ...". */
function whyNotInBody(unit: Unit, isWorker: boolean): string | undefined {
  const { body } = unit;
  const head = body.tokens.spell(body.head);
  if (mustNotThrow(body)) return 'is in a destructor or a noexcept function, which must not throw';
  if (/\(\(.*destructor|gnu::destructor/.test(head)) return 'runs at exit, when CUDA may have shut down';
  if (body.kind === 'lambda' && body.parent) {
    const outer = { ...unit, body: body.parent };
    const reasons = handOversOf(body).map((index) => whyRunsLater({ unit: outer, index }, isWorker));
    const reason = reasons.find(Boolean);
    return reason && `is in a lambda that ${reason}`;
  }
  const isUnnamed = body.kind === 'function' && body.name === '';
  const isUnseen = body.kind === 'block' || body.kind === 'lambda' || isUnnamed || body.parent !== undefined;
  const isDeleter = isUnnamed && RUNS_LATER.test(scopesOf(body).at(-1)?.name ?? '');
  return isDeleter || (isUnseen && !isWorker) ? `is in code that ${MAY_CLEAN_UP}` : undefined;
}

/** Looks from a token out through the lambdas around it. `startsWork` is about the token. Completes "it ...". */
function whyNotAt({ unit, index }: Spot, startsWork: boolean): string | undefined {
  const { body } = unit;
  const { tokens } = body;
  const isWorker = startsWork || doesWork(unit);
  const reason = whyNotInBody(unit, isWorker);
  if (reason) return reason;
  const step = body.flow.stepAt(index);
  if (step) {
    const path = startsWork
      ? undefined
      : failurePathAt(body, step, /^(?:release|)$/.test(kindOf(tokens.at(index)) ?? ''));
    if (path) return `is ${path}`;
    // As in "SCOPE_EXIT { ... };" and "DEFER(close());".
    const blocks = guardsOf(step).filter(
      ({ condition }) => tokens.at(condition.to) === '{' && condition.to > condition.from,
    );
    const macros = [...blocks.map(({ condition }) => condition.from), ...calleesAround(tokens, index, step)];
    const macro = macros.map((at) => tokens.at(at)).find((name) => looksLikeMacro(name) && RUNS_LATER.test(name));
    if (macro) return `is inside ${macro}, and so ${MAY_CLEAN_UP}`;
  }
  const outer = body.parent && { unit: { ...unit, body: body.parent }, index: body.head.from };
  return outer && whyNotAt(outer, isWorker);
}

function inspectUses(project: Project, definition: Definition, isKnownWorker: boolean): Lead {
  const { name } = definition;
  const { calls, addresses, isUsedOutside } = callersOf(project, definition);
  const isWorker = isKnownWorker || project.unitsOf(definition).some(doesWork);
  // A library's users may call it from their destructors, as containers call an allocator's deallocate.
  const isPrivate =
    (definition.isInternal && definition.scopes.length === 0) ||
    project.named('main').some(({ file }) => file === definition.file);
  const isExported = NAMES_A_CLEAN_UP.test(name) && (calls.length === 0 || !isPrivate || name === 'deallocate');
  const reasons = [
    ...addresses.map((spot) => {
      const reason = whyRunsLater(spot, isWorker);
      return reason && `${name} ${reason}`;
    }),
    ...calls.map((spot) => {
      const reason = whyNotAt(spot, isWorker);
      return reason && `the call of ${name} at ${placeOf(spot)} ${reason}`;
    }),
    !isWorker && (isExported || isUsedOutside()) ? `${name} ${MAY_CLEAN_UP}` : undefined,
    runsBeforeMain(project, definition)
      ? `${name} runs before main, which may yet find that there is no GPU`
      : undefined,
  ];
  return { found: reasons.find(Boolean), next: calls.map(({ unit }) => outerDefinition(unit)) };
}

const searchAboveWork = searchOfCallers((project, definition) => inspectUses(project, definition, true));
const searchAboveOthers = searchOfCallers((project, definition) => inspectUses(project, definition, false));

/** `target` is the function that the site calls, or CHEVRONS. */
export function whyMustNotFail(site: Spot, target: string): string | undefined {
  const { body } = site.unit;
  const step = body.flow.stepAt(site.index);
  const path = step && failurePathAt(body, step, false);
  const reason = path ? `is ${path}` : whyNotAt(site, isWork(target));
  const search = isWork(target) || doesWork(site.unit) ? searchAboveWork : searchAboveOthers;
  return reason ? `it ${reason}` : search(site.unit.project, outerDefinition(site.unit)).next().value;
}
