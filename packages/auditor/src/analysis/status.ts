// Follows a status through expressions, variables and the repository's own wrappers.
import type { Span, Step } from '@cuguard/cuda-source';
import { CHECKED, type Fate, bestOf, setsLastError } from '../fate.ts';
import { oncePer, remember } from '../maps.ts';
import { isMember } from '../project/declarations.ts';
import type { Unit } from '../project/project.ts';
import { calleesAround, isUnevaluated, useOf } from './expression.ts';
import type { Call } from './sites.ts';
import { readsOf } from './variables.ts';

const LONGEST_TRAIL = 200;
/** Those of glog and PyTorch that a release build leaves out. */
const OTHERS_ASSERTION = /^(?:TORCH_)?DCHECK(?:_[A-Z]{2})?$|^TORCH_INTERNAL_ASSERT_DEBUG_ONLY$/;

/** The assert that is all that an `if` does. */
function soleAssertOf({ body: { tokens } }: Unit, step: Step): number | undefined {
  const isBraced = tokens.at(step.to + 1) === '{';
  const at = step.to + (isBraced ? 2 : 1);
  if (step.kind !== 'if' || !tokens.match(at, 'assert', '(')) return undefined;
  const end = tokens.skip(at + 1) + 1;
  return (!isBraced || tokens.at(end) === '}') && tokens.at(end + (isBraced ? 1 : 0)) !== 'else' ? at : undefined;
}

/** Whether a value decides only an `if` that has an empty branch and no other. */
function decidesNothing({ body: { tokens } }: Unit, value: Span, step: Step): boolean {
  const branch = step.to + 1;
  if (step.kind !== 'if' || !(tokens.at(branch) === ';' || tokens.match(branch, '{', '}'))) return false;
  const others = [
    ...tokens.slice({ from: step.from, to: value.from }),
    ...tokens.slice({ from: value.to, to: step.to }),
  ];
  const onlyCompares = others.every((word) => /^(?:[()!]|[!=]=|::|\w+)$/.test(word) && !/^(?:and|or)$/.test(word));
  return onlyCompares && tokens.at(tokens.skip(branch)) !== 'else';
}

/** One search, which starts at the offset `origin`. */
export class Trail {
  readonly #unit: Unit;
  readonly #startsInDebug: boolean;
  readonly #followed = new Set<number>();
  #length = 0;

  constructor(unit: Unit, origin: number) {
    this.#unit = unit;
    this.#startsInDebug = unit.source.isDebugOnly(origin);
  }

  ofValue(value: Span): Fate[] {
    const { project, body, source } = this.#unit;
    const { tokens } = body;
    const step = body.flow.stepAt(value.from);
    if (!step || ++this.#length > LONGEST_TRAIL) return [{ kind: 'unclear' }];
    const isAssertion = (name: string) =>
      name === 'assert' || (OTHERS_ASSERTION.test(name) && !project.isDefined(name));
    const assertion =
      calleesAround(tokens, value.from, step).find((callee) => isAssertion(tokens.at(callee))) ??
      soleAssertOf(this.#unit, step);
    if (assertion !== undefined)
      return [source.keepsAssertions || this.#startsInDebug ? CHECKED : { kind: 'debug', at: assertion, by: 'assert' }];
    const fates = this.#ofUse(value, step);
    if (this.#startsInDebug || !source.isDebugOnly(tokens.offset(value.from))) return fates;
    return fates.map((fate) => (fate.kind === 'checked' ? { kind: 'debug', at: value.from, by: '#if' } : fate));
  }

  #ofUse(value: Span, step: Step): Fate[] {
    const { project, body } = this.#unit;
    const use = useOf(body, value, step);
    switch (use.kind) {
      case 'tested':
        return [decidesNothing(this.#unit, value, step) ? { kind: 'waived' } : CHECKED];
      case 'discarded':
        return [{ kind: 'lost' }];
      case 'stored': {
        const direct = use.rest ? this.ofValue(use.rest) : [];
        if (direct.includes(CHECKED)) return direct;
        return [...this.ofVariable(body.tokens.at(use.variable), use.variable), ...direct];
      }
      case 'argument': {
        if (isMember(body.tokens, use.callee) && body.tokens.at(use.callee - 1) !== '::') return [CHECKED];
        const fates = project.callees.fatesInWrapper(this.#unit, use.callee, use.position);
        return fates.flatMap((fate) => (fate.kind === 'returned' ? this.ofValue(use.whole) : [fate]));
      }
      default:
        return [{ kind: use.kind }];
    }
  }

  /** `storedAt` is the variable's token in the assignment, or -1 for a parameter. */
  ofVariable(name: string, storedAt: number): Fate[] {
    if (this.#followed.has(storedAt)) return [];
    this.#followed.add(storedAt);
    const { body, source } = this.#unit;
    const { reads, escapes, overwrite, isPartial } = readsOf(this.#unit, name, storedAt);
    if (escapes) return [CHECKED];
    const how =
      overwrite === undefined
        ? `is stored in ${name}, and never tested`
        : `is stored in ${name}, which line ${source.lineOf(body, overwrite)} overwrites before any test`;
    const fates: Fate[] = [isPartial ? { kind: 'unclear' } : { kind: 'lost', how }];
    for (const read of reads) {
      fates.push(...this.ofValue({ from: read, to: read + 1 }));
      if (fates.includes(CHECKED)) return [CHECKED];
    }
    return fates;
  }
}

const fatesIn = oncePer(
  ({ body }: Unit) => body,
  () => new Map<Call, Fate>(),
);

export function fateOf(unit: Unit, call: Call): Fate {
  return remember(fatesIn(unit), call, () => {
    const { tokens } = unit.body;
    if (isUnevaluated(tokens, call.from, call.step)) return CHECKED;
    const fate = bestOf(new Trail(unit, tokens.offset(call.from)).ofValue(call));
    if (fate.kind !== 'lastError') return fate;
    return setsLastError(call) ? CHECKED : fate.otherwise;
  });
}
