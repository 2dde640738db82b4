// The order in which a body's statements can run. Expressions stay spans of tokens, which no macro can make invalid.
import type { Span } from '../lexer.ts';
import { DEEPEST_NESTING } from '../limits.ts';
import { lastUpTo } from '../sorted.ts';
import { type Tokens, isName, looksLikeMacro } from '../tokens.ts';
import { statementEnd } from './statement-end.ts';

const NEVER_RETURNS = /^(?:throw|exit|_exit|_Exit|quick_exit|abort|terminate|__trap)$/;

/** What must be so for a step to run. */
export interface Guard {
  kind: 'if' | 'else' | 'loop' | 'switch' | 'catch';
  condition: Step;
  outer: Guard | undefined;
}

/** A statement without its semicolon, or a condition without its parentheses. Where paths part or join, it is empty. */
export interface Step extends Span {
  kind: 'plain' | 'if' | 'test' | 'return';
  /** Those of an `if` are its two branches. */
  next: Step[];
  guard: Guard | undefined;
  /** Whether it is, or may be, all of a branch or a loop, without braces. */
  unbraced: boolean;
}

export interface Label {
  name: string;
  /** The token of its name. */
  at: number;
  step: Step;
  /** The statements that jump to it. */
  gotos: Step[];
}

interface Context {
  limit: number;
  depth: number;
  guard: Guard | undefined;
  unbraced: boolean;
  breaks: Step | undefined;
  continues: Step | undefined;
  switches: { from: Step; hasDefault: boolean } | undefined;
}

/** Innermost first, and no more than the deepest nesting, since a chain of "else if" has no limit. */
export function guardsOf(step: Step): Guard[] {
  const guards: Guard[] = [];
  for (let guard = step.guard; guard && guards.length < DEEPEST_NESTING; guard = guard.outer) guards.push(guard);
  return guards;
}

const junction = (at: number): Step => ({
  from: at,
  to: at,
  kind: 'plain',
  next: [],
  guard: undefined,
  unbraced: false,
});

export class Flow {
  readonly entry: Step;
  readonly exit: Step;
  /** Those that have tokens, in the order of the text. What is nested too deep has none. */
  readonly steps: Step[] = [];
  /** In the order of the text, without those of a switch. */
  readonly labels: Label[] = [];
  readonly #tokens: Tokens;
  readonly #targets = new Map<string, Pick<Label, 'step' | 'gotos'>>();
  #at: number;
  /** Undefined after a jump. */
  #current: Step | undefined;

  constructor(tokens: Tokens, { from, to }: Span) {
    this.#tokens = tokens;
    this.#at = from;
    this.#current = this.entry = junction(from);
    this.exit = junction(to);
    this.#block({
      limit: to,
      depth: 0,
      guard: undefined,
      unbraced: false,
      breaks: undefined,
      continues: undefined,
      switches: undefined,
    });
    this.#goTo(this.exit);
  }

  stepAt(index: number): Step | undefined {
    const step = this.steps[lastUpTo(this.steps, index, ({ from }) => from)];
    return step && index < step.to ? step : undefined;
  }

  #goTo(step: Step | undefined): void {
    if (step) this.#current?.next.push(step);
    this.#current = step;
  }

  #jumpTo(step: Step | undefined): void {
    this.#goTo(step);
    this.#current = undefined;
  }

  #fork(from: Step): void {
    this.#current = from;
    this.#goTo(junction(this.#at));
  }

  #step({ from, to }: Span, kind: Step['kind'], { guard, unbraced }: Context): Step {
    const step: Step = { from, to, kind, next: [], guard, unbraced };
    if (to > from) this.steps.push(step);
    return step;
  }

  #take(word: string, { limit }: Context): boolean {
    const isNext = this.#at < limit && this.#tokens.at(this.#at) === word;
    if (isNext) this.#at++;
    return isNext;
  }

  /** What is in the parentheses that come next. A macro may stand for them. */
  #parentheses(): Span {
    const from = this.#at;
    if (this.#tokens.at(from) !== '(') return { from, to: from };
    this.#at = this.#tokens.skip(from);
    return this.#tokens.inside(from);
  }

  #condition(kind: 'if' | 'test', context: Context): Step {
    const step = this.#step(this.#parentheses(), kind, context);
    this.#goTo(step);
    return step;
  }

  #block(context: Context): void {
    while (this.#at < context.limit) {
      // What follows a macro without a semicolon may be its body.
      const followsMacro = this.#tokens.at(this.#at - 1) === ')' && this.#at > this.entry.from;
      this.#statement(followsMacro ? { ...context, unbraced: true } : context);
    }
  }

  #substatement(kind: Guard['kind'], condition: Step, context: Context): void {
    const guard = { kind, condition, outer: context.guard };
    this.#statement({ ...context, guard, unbraced: true, depth: context.depth + 1 });
  }

  #statement(context: Context): void {
    if (context.depth > 2 * DEEPEST_NESTING) this.#at = Math.max(this.#at, context.limit);
    while (this.#at < context.limit && this.#label(context));
    if (this.#at >= context.limit) return;
    const start = this.#at;
    if (this.#take('{', context)) {
      this.#block({ ...context, limit: this.#tokens.inside(start).to, unbraced: false, depth: context.depth + 1 });
      this.#at = this.#tokens.skip(start);
    } else if (this.#take('if', context)) this.#if(context);
    else if (this.#take('for', context)) this.#for(context);
    else if (this.#take('while', context)) this.#loop(this.#condition('test', context), undefined, context);
    else if (this.#take('do', context)) this.#do(context);
    else if (this.#take('switch', context)) this.#switch(context);
    else if (this.#take('try', context)) this.#try(context);
    else if (!this.#take('else', context) && !this.#controlMacro(context)) this.#simple(context);
  }

  #target(name: string): Pick<Label, 'step' | 'gotos'> {
    const target = this.#targets.get(name) ?? { step: junction(this.#at), gotos: [] };
    this.#targets.set(name, target);
    return target;
  }

  #label({ limit, switches }: Context): boolean {
    const [tokens, word] = [this.#tokens, this.#tokens.at(this.#at)];
    const isCase = word === 'case' || word === 'default';
    if (!isCase && !(tokens.at(this.#at + 1) === ':' && isName(word))) return false;
    if (!isCase) this.labels.push({ name: word, at: this.#at, ...this.#target(word) });
    while (this.#at < limit && !/^[:;]$/.test(tokens.at(this.#at))) this.#at = tokens.skip(this.#at);
    const step = isCase ? junction(this.#at) : this.#target(word).step;
    this.#at++;
    this.#goTo(step);
    if (isCase && switches) {
      switches.from.next.push(step);
      switches.hasDefault ||= word === 'default';
    }
    return true;
  }

  #if(outer: Context): void {
    const end = junction(this.#at);
    for (let context = outer; ;) {
      this.#take('constexpr', context);
      const condition = this.#condition('if', context);
      this.#fork(condition);
      this.#substatement('if', condition, context);
      this.#goTo(end);
      this.#fork(condition);
      if (!this.#take('else', context)) break;
      if (!this.#take('if', context)) {
        this.#substatement('else', condition, context);
        break;
      }
      context = { ...context, guard: { kind: 'else', condition, outer: context.guard } };
    }
    end.from = end.to = this.#at;
    this.#goTo(end);
  }

  #for(context: Context): void {
    const inside = this.#parentheses();
    const [first, second = inside, third] = this.#tokens.split(inside, ';');
    if (first && third) this.#goTo(this.#step(first, 'plain', context));
    const condition = this.#step(third ? second : inside, 'test', context);
    this.#goTo(condition);
    this.#loop(condition, third && this.#step(third, 'plain', context), context);
  }

  #loop(condition: Step, advance: Step | undefined, context: Context): void {
    const end = junction(this.#at);
    advance?.next.push(condition);
    this.#substatement('loop', condition, { ...context, breaks: end, continues: advance ?? condition });
    this.#jumpTo(advance ?? condition);
    if (!/^(?:|1|true)$/.test(this.#tokens.spell(condition))) condition.next.push(end);
    end.from = end.to = this.#at;
    this.#current = end;
  }

  #do(context: Context): void {
    const [start, again, end] = [junction(this.#at), junction(this.#at), junction(this.#at)];
    this.#goTo(start);
    this.#statement({ ...context, unbraced: true, depth: context.depth + 1, breaks: end, continues: again });
    again.from = again.to = this.#at;
    this.#goTo(again);
    if (this.#take('while', context)) {
      const condition = this.#condition('test', context);
      if (!/^(?:0|false)$/.test(this.#tokens.spell(condition))) condition.next.push(start);
      this.#take(';', context);
    }
    end.from = end.to = this.#at;
    this.#goTo(end);
  }

  #switch(context: Context): void {
    const switches = { from: this.#condition('test', context), hasDefault: false };
    const end = junction(this.#at);
    this.#current = undefined;
    this.#substatement('switch', switches.from, { ...context, breaks: end, switches });
    if (!switches.hasDefault) switches.from.next.push(end);
    end.from = end.to = this.#at;
    this.#goTo(end);
  }

  /** A handler is taken to be entered from the end of its try block. */
  #try(context: Context): void {
    this.#statement({ ...context, depth: context.depth + 1 });
    const [tried, end] = [junction(this.#at), junction(this.#at)];
    this.#goTo(tried);
    this.#goTo(end);
    while (this.#take('catch', context)) {
      this.#parentheses();
      this.#fork(tried);
      this.#substatement('catch', tried, context);
      this.#goTo(end);
    }
    end.from = end.to = this.#at;
    this.#current = end;
  }

  /** "FOR_EACH(i, n) { ... }" is read as a loop. */
  #controlMacro(context: Context): boolean {
    const [tokens, from] = [this.#tokens, this.#at];
    const hasArguments = tokens.at(from + 1) === '(';
    const to = hasArguments ? tokens.skip(from + 1) : from + 1;
    if (tokens.at(to) !== '{' || !(hasArguments ? isName : looksLikeMacro)(tokens.at(from))) return false;
    this.#at = to;
    const condition = this.#step({ from, to }, 'test', context);
    this.#goTo(condition);
    this.#loop(condition, undefined, context);
    return true;
  }

  #simple(context: Context): void {
    const [tokens, from] = [this.#tokens, this.#at];
    const word = tokens.at(from);
    this.#at = statementEnd(tokens, from, context.limit);
    const step = this.#step({ from, to: this.#at }, /^(?:co_)?return$/.test(word) ? 'return' : 'plain', context);
    this.#goTo(step);
    this.#take(';', context);

    const called = tokens.match(from, 'std', '::') ? from + 2 : from;
    if (word === 'return' || word === 'co_return') this.#jumpTo(this.exit);
    else if (word === 'break') this.#jumpTo(context.breaks ?? this.exit);
    else if (word === 'continue') this.#jumpTo(context.continues ?? this.exit);
    else if (word === 'goto') {
      const target = this.#target(tokens.at(from + 1));
      target.gotos.push(step);
      this.#jumpTo(target.step);
    } else if (NEVER_RETURNS.test(tokens.at(called)) && (word === 'throw' || tokens.at(called + 1) === '('))
      this.#jumpTo(undefined);
  }
}
