// The tree of a file's conditional directives.
import { InputError } from '@cuguard/core';
import { DEEPEST_NESTING } from '../limits.ts';
import type { Directive, Lexed, Span } from './lexer.ts';
import { lastUpTo } from './sorted.ts';
import { Tokens } from './tokens.ts';

const MOST_ALTERNATIVES = 1000;
const MOST_CONDITIONALS = 50_000;

export interface Condition {
  /** In one spelling, so that "#ifndef A" and "#if defined A" have the same. */
  expression: string;
  holds: boolean;
}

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
}

function conditionOf(directive: Directive): Condition {
  const { name, words } = directive;
  if (name.endsWith('def')) return { expression: `defined(${words[0]})`, holds: !name.endsWith('ndef') };
  const spelled = new Tokens(directive).spell({ from: 0, to: words.length }).replace(/\bdefined (\w+)/g, 'defined($1)');
  const [, not, term] = /^\(?(!?)(defined\(\w+\)|\w+)\)?$/.exec(spelled) ?? [];
  return { expression: term ?? spelled, holds: !not };
}

/** Undefined unless it is the same in every build. */
function outcomeOf({ expression, holds }: Condition): boolean | undefined {
  if (/^(0|false)$/.test(expression) || /^0&&[^|?]*$|^[^|?]*&&0$/.test(expression)) return !holds;
  return /^(1|true)$/.test(expression) ? holds : undefined;
}

function hasIncludeGuard({ directives, code }: Lexed): boolean {
  const [first, second] = directives.filter(({ name }) => name !== 'pragma').slice(0, 2);
  if (!first?.name.startsWith('if') || first.after > 0 || second?.name !== 'define') return false;
  const { expression, holds } = conditionOf(first);
  let depth = 0;
  const last = directives.find(({ name }) => (name.startsWith('if') ? !++depth : name === 'endif' && !--depth));
  const isAroundAll =
    last?.after === code.words.length && last === directives.findLast(({ name }) => name !== 'pragma');
  return !holds && expression === `defined(${second.words[0]})` && isAroundAll;
}

export class Branches {
  readonly root: Branch = { conditions: [], dead: false, groups: [] };
  readonly stretches: Stretch[];
  /** The offset of a directive that lacks its #if or its #endif. */
  readonly unpaired: number | undefined;
  readonly hasIncludeGuard: boolean;

  constructor(lexed: Lexed) {
    this.hasIncludeGuard = hasIncludeGuard(lexed);
    let stretch: Stretch = { branch: this.root, offset: 0, from: 0, to: lexed.code.words.length };
    this.stretches = [stretch];
    const open: { parent: Branch; group: Branch[]; failed: Condition[]; at: number }[] = [];
    for (const directive of lexed.directives) {
      const { name, from, after } = directive;
      if (!/^(?:(?:el)?if(?:n?def)?|else|endif)$/.test(name)) continue;
      if (name.startsWith('if')) {
        const group: Branch[] = [];
        stretch.branch.groups.push(group);
        if (open.push({ parent: stretch.branch, group, failed: [], at: from }) > DEEPEST_NESTING)
          throw new InputError(`its #if directives nest more than ${DEEPEST_NESTING} deep`);
      }
      const current = name === 'endif' ? open.pop() : open.at(-1);
      if (!current) {
        this.unpaired ??= from;
        continue;
      }
      let branch = current.parent;
      if (name !== 'endif') {
        const isGuard = this.hasIncludeGuard && this.stretches.length === 1;
        const own = name === 'else' || isGuard ? [] : [conditionOf(directive)];
        const all = [...current.failed, ...own];
        const dead = branch.dead || all.some((each) => outcomeOf(each) === false);
        branch = { parent: branch, conditions: all.filter((each) => !outcomeOf(each)), dead, groups: [] };
        current.failed.push(...own.map(({ expression, holds }) => ({ expression, holds: !holds })));
        if (current.group.push(branch) > MOST_ALTERNATIVES)
          throw new InputError(`one of its #if directives has more than ${MOST_ALTERNATIVES} branches`);
      }
      const previous = stretch;
      stretch = { branch, offset: from, from: after, to: previous.to };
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
