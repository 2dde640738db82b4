// What the condition of an #if says, and whether it holds.
import type { Directive } from './lexer.ts';
import { Tokens } from './tokens.ts';

export interface Condition {
  /** In one spelling, so that "#ifndef A" and "#if defined A" have the same. */
  expression: string;
  holds: boolean;
}

export function conditionOf(directive: Directive): Condition {
  const { name, words } = directive;
  if (name.endsWith('def')) return { expression: `defined(${words[0]})`, holds: !name.endsWith('ndef') };
  const spelled = new Tokens(directive).spell({ from: 0, to: words.length }).replace(/\bdefined (\w+)/g, 'defined($1)');
  const [, not, term] = /^\(?(!?)(defined\(\w+\)|\w+)\)?$/.exec(spelled) ?? [];
  return { expression: term ?? spelled, holds: !not };
}

/** Undefined unless it is the same in every build. `isDefined` has the macros of which that is known. */
export function outcomeOf(
  { expression, holds }: Condition,
  isDefined: Record<string, boolean> = {},
): boolean | undefined {
  const hasAlternative = /[|?]|\bor\b/.test(expression);
  if (/^(0|false)$/.test(expression) || (/^0&&|&&0$/.test(expression) && !hasAlternative)) return !holds;
  if (/^(1|true)$/.test(expression)) return holds;
  const [, macro = ''] = /^defined\((\w+)\)$/.exec(expression) ?? [];
  return Object.hasOwn(isDefined, macro) ? isDefined[macro] === holds : undefined;
}

/** Whether two directives are "#ifndef NAME" and "#define NAME", with no code between them. */
export function definesIfMissing(test: Directive | undefined, next: Directive | undefined): boolean {
  if (!test?.name.startsWith('if') || next?.name !== 'define' || next.after > test.after) return false;
  const { expression, holds } = conditionOf(test);
  return !holds && expression === `defined(${next.words[0]})`;
}
