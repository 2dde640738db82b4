import { InputError } from '@cuguard/core';
import { blankAllButCode } from './blanking.ts';

export const DEEPEST_NESTING = 200;
const LONGEST_LINE = 20_000;
const MOST = [
  { count: 2000, what: 'kernels', pattern: /\b__global__\b/g },
  { count: 20_000, what: 'directives', pattern: /^[ \t]*#/gm },
];

/** Refuses what would make reading slow, or overflow the parser's stack. The text must be free of comments. */
export function requireWithinLimits(text: string): void {
  const long = text.split('\n').findIndex((line) => line.trim().length > LONGEST_LINE);
  if (long >= 0) throw new InputError(`line ${long + 1} is longer than ${LONGEST_LINE} characters`);
  const code = blankAllButCode(text);
  for (const { count, what, pattern } of MOST) {
    if ((code.match(pattern)?.length ?? 0) > count) throw new InputError(`it has more than ${count} ${what}`);
  }
  let depth = 0;
  for (const [bracket] of code.matchAll(/[[({})\]]/g)) {
    depth = Math.max(0, depth + ('[({'.includes(bracket) ? 1 : -1));
    if (depth > DEEPEST_NESTING) throw new InputError(`its brackets nest more than ${DEEPEST_NESTING} deep`);
  }
}
