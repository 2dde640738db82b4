// One step of the search for a central check: from something that may leave a launch unchecked, to what uses it.
import type { Span } from '@cuguard/cuda-source';
import { type Problem, detach } from '../finding.ts';
import { scopesOf } from '../project/scopes.ts';
import { isCallOperator, parameterNames, startOfName } from '../project/declarations.ts';
import type { Project, Unit } from '../project/project.ts';
import type { Definition } from '../project/summary.ts';
import { outcomeWithin } from './after-launch.ts';
import { expansionsOf } from './definitions.ts';
import { type Handling, handlingOf } from './function-values.ts';
import { declaresAt, localDeclarationOf } from './locals.ts';
import { isConstructor, meaningsAt } from './meanings.ts';
import { successorsFrom } from './paths.ts';
import { type OuterUse, type Use, usesOf, usesOfVariable } from './uses.ts';
import { occurrencesIn } from './variables.ts';

const DEEPEST_ARGUMENT = 8;
const KEEPS_CALLBACK = /^(?:push|emplace|insert|add|set|register|def$)/i;
const STARTS_THREAD = /\bstd::(?:j?thread|async)\b/;

/** Something whose call may leave a launch unchecked. */
export type Carrier =
  /** A function, a macro or a named lambda; or the pointer that one returns. */
  | { kind: 'function' | 'result'; definition: Definition }
  /** A macro that returns from the function that uses it. */
  | { kind: 'exit'; definition: Definition }
  /** A member or a global that holds such a pointer, or a class whose objects can be called. */
  | { kind: 'variable'; name: string };

/** Where the search failed. After a `call` nothing checks, and a `value` is a function whose calls cannot be found. */
export interface Gap {
  kind: 'call' | 'value';
  place: string;
}

/** The call whose argument is being followed into a function. */
interface Frame {
  unit: Unit;
  call: Span;
  receiver: Definition;
  outer: Frame | undefined;
}

const receiversOf = (frame: Frame | undefined): Definition[] =>
  frame ? [frame.receiver, ...receiversOf(frame.outer)] : [];

/** Tells a place from all others, in each reading of its file and for each chain of calls that leads there. */
function keyOf({ source, body }: Unit, { from }: Span, frame: Frame | undefined): string {
  const place = `${source.path} ${body.tokens.offset(from)} ${body.tokens.words.length} ${from}`;
  return frame ? `${place} < ${keyOf(frame.unit, frame.call, frame.outer)}` : place;
}

/** All that becomes of some uses. It holds nothing that would keep a file in memory. */
export interface Leads {
  /** Whether any use is followed by a check. */
  meetsCheck: boolean;
  /** About those checks. */
  flaws: Problem[];
  /** What leaves the check to its own users in turn, each with the use that makes it so. */
  next: { carrier: Carrier; via: Gap }[];
  gap: Gap | undefined;
}

const noLeads = (): Leads => ({ meetsCheck: false, flaws: [], next: [], gap: undefined });

/** The uses of a carrier, as far as the first gap. */
export function leadsOf(project: Project, carrier: Carrier): Leads {
  const search = new Search();
  const uses =
    carrier.kind === 'variable' ? usesOfVariable(project, carrier.name) : usesOf(project, carrier.definition);
  for (const { inBodies, outside } of uses) {
    for (const readings of inBodies)
      search.inBestOf(readings, (use) => {
        search.use(use, carrier);
      });
    for (const use of outside) search.useOutside(project, use);
    if (search.leads.gap) break;
  }
  return search.leads;
}

/** For a launch that is still unchecked at the end of its body. */
export function leadsAfter(unit: Unit, launch: Span): Leads {
  const search = new Search();
  search.leave(unit, launch, undefined);
  return search.leads;
}

class Search {
  leads = noLeads();
  readonly #followed = new Set<string>();

  /** The leads that `look` finds, kept apart from those so far. */
  #apart(look: () => void): Leads {
    const before = this.leads;
    const found = (this.leads = noLeads());
    look();
    this.leads = before;
    return found;
  }

  #add({ meetsCheck, flaws, next, gap }: Leads): void {
    this.leads.meetsCheck ||= meetsCheck;
    this.leads.flaws.push(...flaws);
    this.leads.next.push(...next);
    this.leads.gap ??= gap;
  }

  /** No build need combine the branches of #if as a reading does, so a use counts as checked if it is in any. */
  inBestOf<Reading>(readings: Reading[], look: (reading: Reading) => void): void {
    const rank = ({ gap, next }: Leads) => (gap ? 2 : Math.min(1, next.length));
    const all = readings.map((reading) =>
      this.#apart(() => {
        look(reading);
      }),
    );
    this.#add(all.toSorted((one, other) => rank(one) - rank(other))[0] ?? noLeads());
  }

  use(use: Use, carrier: Carrier): void {
    const { at, body } = use;
    const opener = body.tokens.argumentsOf(at);
    const name = { from: at, to: at + 1 };
    const call = opener < 0 ? name : { from: at, to: body.tokens.skip(opener) };
    if (carrier.kind === 'variable') this.#follow(use, name, undefined);
    else if (carrier.kind === 'exit') this.leave(use, call, undefined);
    else if (carrier.kind === 'result') this.#follow(use, carrier.definition.takesArguments ? call : name, undefined);
    else if (!carrier.definition.takesArguments || isConstructor(carrier.definition)) this.#call(use, call, undefined);
    else this.#follow(use, name, undefined, carrier.definition.kind === 'lambda');
  }

  #call(unit: Unit, call: Span, frame: Frame | undefined): void {
    const outcome = outcomeWithin(unit, call);
    if (outcome.kind === 'checked') {
      this.leads.meetsCheck = true;
      this.leads.flaws.push(...outcome.flaws);
    } else if (outcome.kind === 'open' || outcome.kind === 'optional') this.leave(unit, call, frame);
    else this.leads.gap ??= gapAt('call', unit, call);
  }

  /** Goes on with whatever runs this body. */
  leave(unit: Unit, call: Span, frame: Frame | undefined): void {
    const { project, body } = unit;
    const { tokens, parent, head, name, kind } = body;
    if (parent && kind !== 'function' && !name) {
      const outer = { ...unit, body: parent };
      if (kind === 'block') this.#call(outer, body, frame);
      else this.#follow(outer, { from: head.from, to: tokens.skip(body.to) }, frame, true);
    } else if (frame && kind !== 'lambda') this.#call(frame.unit, frame.call, frame.outer);
    else {
      const definition = name ? project.definitionOf(unit) : undefined;
      const via = gapAt('call', unit, call);
      const functor = kind === 'function' && isCallOperator(body) && scopesOf(body).at(-1)?.name;
      if (definition && !definition.isKernel)
        this.leads.next.push({ carrier: { kind: returnsAfter(unit, call) ? 'exit' : 'function', definition }, via });
      else if (functor) this.leads.next.push({ carrier: { kind: 'variable', name: detach(functor) }, via });
      else this.leads.gap ??= via;
    }
  }

  /** `value` is a function or a pointer to one. */
  #follow(unit: Unit, value: Span, frame: Frame | undefined, isLambda = false): void {
    const { body } = unit;
    const { tokens } = body;
    if (this.leads.gap || this.#followed.size === this.#followed.add(keyOf(unit, value, frame)).size) return;
    const step = body.flow.stepAt(value.from);
    const isAllOfMacro = body.kind === 'macro' && startOfName(tokens, value.from) === body.from && value.to === body.to;
    let handling: Handling = isAllOfMacro ? { kind: 'returned' } : handlingOf(tokens, value, step ?? value);
    // Another thread has a last error of its own.
    if (step && handling.kind === 'argument' && STARTS_THREAD.test(tokens.spell({ from: step.from, to: value.from })))
      handling = { kind: 'unknown' };

    const via = gapAt('value', unit, value);
    if (handling.kind === 'called') this.#call(unit, handling.call, frame);
    else if (handling.kind === 'stored') this.#store(unit, handling.variable, frame, via);
    else if (handling.kind === 'argument') this.#pass(unit, value, handling, frame, isLambda);
    else if (handling.kind === 'returned' && frame) this.#follow(frame.unit, frame.call, frame.outer);
    else if (handling.kind !== 'unused') {
      const definition = handling.kind === 'returned' && body.name ? unit.project.definitionOf(unit) : undefined;
      if (definition) this.leads.next.push({ carrier: { kind: 'result', definition }, via });
      else this.leads.gap ??= via;
    }
  }

  /** A parameter is a gap, since it may be a reference to the caller's variable. */
  #store(unit: Unit, variable: number, frame: Frame | undefined, via: Gap): void {
    const { tokens, outermost } = unit.body;
    const name = tokens.at(variable);
    const declaration = localDeclarationOf(unit.body, variable);
    if (declaration === undefined) this.leads.next.push({ carrier: { kind: 'variable', name: detach(name) }, via });
    else if (declaration < outermost.from) this.leads.gap ??= via;
    else {
      const uses = (occurrencesIn(outermost).get(name) ?? []).filter((at) => at > declaration);
      this.#followVariable({ ...unit, body: outermost }, uses, frame);
    }
  }

  /** `positions` are in this body or in its lambdas. */
  #followVariable(unit: Unit, positions: number[], frame: Frame | undefined): void {
    for (const at of positions) {
      const body = unit.body.family.findLast(({ from, to }) => from <= at && at < to) ?? unit.body;
      const isCaptured = body.children.some(({ head }) => head.from <= at && at < head.to);
      if (!isCaptured) this.#follow({ ...unit, body }, { from: at, to: at + 1 }, frame);
    }
  }

  #pass(
    unit: Unit,
    value: Span,
    { callee, position, call }: Handling & { kind: 'argument' },
    outer: Frame | undefined,
    isLambda: boolean,
  ): void {
    const { definitions, isCertain } = meaningsAt(unit, callee);
    const entered = receiversOf(outer);
    const canEnter =
      isCertain && entered.length < DEEPEST_ARGUMENT && !definitions.some((each) => entered.includes(each));
    const receivers = canEnter ? definitions.filter(({ takesArguments }) => takesArguments) : [];
    const inside = this.#apart(() => {
      for (const receiver of receivers)
        this.inBestOf(unit.project.unitsOf(receiver), (each) => {
          this.#followVariable(each, usesOfParameter(each, position), { unit, call, receiver, outer });
        });
    });
    // A lambda that cannot be followed into a call, as of AT_DISPATCH or std::visit, is taken to run during that call.
    const isFollowed = !inside.gap && (inside.meetsCheck || inside.next.length > 0);
    if (isLambda && !isFollowed && !KEEPS_CALLBACK.test(unit.body.tokens.at(callee))) this.#call(unit, value, outer);
    else if (receivers.length > 0) this.#add(inside);
    else this.leads.gap ??= gapAt('value', unit, value);
  }

  useOutside(project: Project, { source, tokens, at }: OuterUse): void {
    const handling = handlingOf(tokens, { from: at, to: at + 1 }, { from: 0, to: tokens.words.length });
    const via: Gap = { kind: 'value', place: detach(source.placeAt(tokens.offset(at))) };
    const isDeclaration =
      handling.kind === 'argument' && onlyDeclares(project, source.path, tokens.at(handling.callee), handling.position);
    if (handling.kind === 'stored')
      this.leads.next.push({ carrier: { kind: 'variable', name: detach(tokens.at(handling.variable)) }, via });
    else if (handling.kind !== 'unused' && !isDeclaration) this.leads.gap ??= via;
  }
}

/** Whether a macro goes on from a call to a plain "return", which skips what follows the macro's use. */
function returnsAfter({ body }: Unit, call: Span): boolean {
  const start = body.kind === 'macro' ? body.flow.stepAt(call.from) : undefined;
  if (!start) return false;
  const successors = successorsFrom(body, start);
  const reached = new Set([start]);
  for (const step of reached) for (const next of successors(step)) reached.add(next);
  return [...reached].some((step) => step.kind === 'return' && successors(step).length > 0);
}

function gapAt(kind: Gap['kind'], { source, body }: Unit, { from }: Span): Gap {
  return { kind, place: detach(source.placeOf(body, from)) };
}

function usesOfParameter(unit: Unit, position: number): number[] {
  const { body } = unit;
  const names = parameterNames(body);
  const positions =
    body.kind === 'macro'
      ? expansionsOf(unit, position)
      : (occurrencesIn(body).get(names[Math.min(position, names.length - 1)] ?? '') ?? []);
  return positions.filter((at) => !declaresAt(body, at));
}

/** Whether a macro only declares or instantiates the function that it is given. */
function onlyDeclares(project: Project, file: string, name: string, position: number): boolean {
  const macros = project.resolve(name, file).filter(({ kind }) => kind === 'macro');
  return (
    macros.length > 0 &&
    macros.flatMap((each) => project.unitsOf(each)).every((unit) => usesOfParameter(unit, position).length === 0)
  );
}
