// Settles the conditions whose outcome is known, so that dead code is not read and include guards do not count.
import { blank, replaceSpans } from './blanking.ts';
import { type Branch, Branches } from './branches.ts';
import { definesIfMissing, outcomeOf } from './conditions.ts';
import { type Directive, lex } from './lexer.ts';

const GUARD_NAME = /(_H|_HPP|_CUH|_CU|INCLUDED)_*$/i;

/** "#ifndef TILE", "#define TILE 16" is rather a default, which a build may replace. */
function isGuard(test: Directive | undefined, next: Directive | undefined): boolean {
  const [name = '', value] = next?.words ?? [];
  return definesIfMissing(test, next) && (value === undefined || GUARD_NAME.test(name));
}

/** What a directive becomes. `branch` is the one that follows it. */
function settled(line: string, branch: Branch, group: Branch[]): string {
  const first = group.find(({ dead }) => !dead);
  if (branch.dead || !first?.conditions.length) return blank(line);
  return branch === first ? line.replace(/^(#\s*)el/, '$1  ') : line;
}

/** Blanks each settled directive, and the branches not taken. The text must be free of comments. */
export function settleConditions(text: string, isDefined: Record<string, boolean>): string {
  const lexed = lex(text);
  const { directives } = lexed;
  const { stretches } = new Branches(
    lexed,
    (condition, index) =>
      outcomeOf(condition, isDefined) ?? (isGuard(directives[index], directives[index + 1]) || undefined),
  );
  const parts = stretches.map((stretch, index) => ({
    stretch,
    from: stretch.offset,
    to: stretches[index + 1]?.offset ?? text.length,
  }));
  return replaceSpans(text, parts, (part, { stretch: { branch, opener }, from }) => {
    if (!opener) return part;
    const [line, rest] = [part.slice(0, opener.directive.to - from), part.slice(opener.directive.to - from)];
    return settled(line, branch, opener.group) + (branch.dead ? blank(rest) : rest);
  });
}
