// The tree of a file's conditional directives.
import { InputError } from '@cuguard/core';
import { type Condition, conditionOf, definesIfMissing, outcomeOf } from './conditions.ts';
import { DEEPEST_NESTING } from './limits.ts';
import type { Directive, Lexed, Span } from './lexer.ts';
import { lastUpTo } from './sorted.ts';

const MOST_ALTERNATIVES = 1000;
const MOST_CONDITIONALS = 50_000;

export interface Branch {
  parent?: Branch;
  /** What selects it among its siblings. None for the file itself, an include guard or "#if 1". */
  conditions: Condition[];
  /** Under "#if 0" or the like. */
  dead: boolean;
  /** Each #if directly in it, as the list of its branches. */
  groups: Branch[][];
}

/** The code between two conditional directives. */
export interface Stretch extends Span {
  branch: Branch;
  offset: number;
  /** The directive before it, and the branches of the #if that this belongs to. */
  opener?: { directive: Directive; group: Branch[] };
}

/** The #if of an include guard that is around the whole file. */
function includeGuardOf({ directives, code }: Lexed): Directive | undefined {
  const [first, second] = directives.filter(({ name }) => name !== 'pragma').slice(0, 2);
  if (first?.after !== 0 || !definesIfMissing(first, second)) return undefined;
  let depth = 0;
  const end = directives.find(({ name }) => {
    depth += name.startsWith('if') ? 1 : name === 'endif' ? -1 : 0;
    return name === 'endif' ? depth === 0 : name.startsWith('el') && depth === 1;
  });
  const isAroundAll =
    end?.name === 'endif' &&
    end.after === code.words.length &&
    end === directives.findLast(({ name }) => name !== 'pragma');
  return isAroundAll ? first : undefined;
}

/** Whether the condition of the directive with this index holds. Undefined if that depends on the build. */
type Decide = (condition: Condition, index: number) => boolean | undefined;

interface OpenGroup {
  parent: Branch;
  group: Branch[];
  /** What must hold for none of its branches so far to be taken. */
  failed: Condition[];
  /** Whether one of them is certain to be. */
  isTaken: boolean;
  at: number;
}

function addBranch(open: OpenGroup, own: Condition | undefined, outcome: boolean | undefined): Branch {
  const { parent, group, failed, isTaken } = open;
  const branch = { parent, conditions: [...failed], dead: parent.dead || isTaken || outcome === false, groups: [] };
  if (own && outcome === undefined) {
    branch.conditions.push(own);
    failed.push({ ...own, holds: !own.holds });
  }
  open.isTaken ||= outcome === true;
  if (group.push(branch) > MOST_ALTERNATIVES)
    throw new InputError(`one of its #if directives has more than ${MOST_ALTERNATIVES} branches`);
  return branch;
}

export class Branches {
  readonly root: Branch = { conditions: [], dead: false, groups: [] };
  readonly stretches: Stretch[];
  /** The offset of a directive that lacks its #if or its #endif. */
  readonly unpaired: number | undefined;
  readonly hasIncludeGuard: boolean;

  /** Without `decide`, only constant conditions and the file's include guard are known. */
  constructor(lexed: Lexed, decide?: Decide) {
    const guard = includeGuardOf(lexed);
    this.hasIncludeGuard = guard !== undefined;
    decide ??= (condition, index) => lexed.directives[index] === guard || outcomeOf(condition);
    let stretch: Stretch = { branch: this.root, offset: 0, from: 0, to: lexed.code.words.length };
    this.stretches = [stretch];
    const open: OpenGroup[] = [];
    for (const [index, directive] of lexed.directives.entries()) {
      const { name, from, after } = directive;
      if (!/^(?:(?:el)?if(?:n?def)?|else|endif)$/.test(name)) continue;
      if (name.startsWith('if')) {
        const group: Branch[] = [];
        stretch.branch.groups.push(group);
        if (open.push({ parent: stretch.branch, group, failed: [], isTaken: false, at: from }) > DEEPEST_NESTING)
          throw new InputError(`its #if directives nest more than ${DEEPEST_NESTING} deep`);
      }
      const current = name === 'endif' ? open.pop() : open.at(-1);
      if (!current) {
        this.unpaired ??= from;
        continue;
      }
      const own = name === 'else' || name === 'endif' ? undefined : conditionOf(directive);
      const branch = name === 'endif' ? current.parent : addBranch(current, own, own && decide(own, index));
      const previous = stretch;
      stretch = { branch, opener: { directive, group: current.group }, offset: from, from: after, to: previous.to };
      previous.to = after;
      if (this.stretches.push(stretch) > MOST_CONDITIONALS)
        throw new InputError(`it has more than ${MOST_CONDITIONALS} conditional directives`);
    }
    this.unpaired ??= open[0]?.at;
  }

  at(offset: number): Branch {
    return this.stretches[lastUpTo(this.stretches, offset, (each) => each.offset)]?.branch ?? this.root;
  }

  /** All that must hold for the text at an offset to be compiled, outermost first. */
  conditionsAt(offset: number): Condition[] {
    return pathTo(this.at(offset)).flatMap(({ conditions }) => conditions);
  }
}

/** From the file itself down to this branch. */
export function pathTo(branch: Branch): Branch[] {
  return branch.parent ? [...pathTo(branch.parent), branch] : [branch];
}
