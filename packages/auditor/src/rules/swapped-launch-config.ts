import { type Body, type Span, isName } from '@cuguard/cuda-source';
import { formsOf, roundingDivisors } from '../analysis/grids.ts';
import { sitesOf } from '../analysis/sites.ts';
import type { Problem } from '../finding.ts';
import type { Unit } from '../project/project.ts';
import { type Rule, quote } from './rule.ts';

export const swappedLaunchConfig: Rule = {
  id: 'swapped-launch-config',
  level: 'warning',
  summary: 'A launch gives the block where the grid belongs.',
  checkBody,
};

// Without underscores or case. A name with "blocks" may be a block's size too, so it never counts against a grid.
const NAMES_BLOCK = /^(?:n|num)?threads?(?:perblock|count|dims?)?$|^(?:dim)?block(?:size|dims?)?$|^tpb$/;
const NAMES_GRID = /^(?:n|num)?blocks(?:pergrid)?$|^blockcount$|^(?:dim)?grid(?:size|dims?)?$/;

/** Whether `count` is something divided by `size` and rounded up. "<<<n, total / n>>>" is a sound way to share work. */
function isDividedBy(body: Body, count: Span, size: Span): boolean {
  return roundingDivisors(body, count).some((divisor) =>
    formsOf(body, size).some((form) => body.tokens.spell(form) === divisor),
  );
}

function isNamed(body: Body, { from, to }: Span, pattern: RegExp): boolean {
  const word = body.tokens.at(from);
  return to === from + 1 && isName(word) && pattern.test(word.replaceAll('_', '').toLowerCase());
}

function checkBody(unit: Unit): Problem[] {
  const { source, body } = unit;
  return sitesOf(unit).launches.flatMap((launch) => {
    const [grid, block] = launch.configuration;
    if (!grid || !block) return [];
    const isSwapped = isNamed(body, grid, NAMES_BLOCK) && isNamed(body, block, NAMES_GRID);
    const isNamedRight = isNamed(body, grid, NAMES_GRID) || isNamed(body, block, NAMES_BLOCK);
    if (!isSwapped && (isNamedRight || !isDividedBy(body, block, grid))) return [];
    if (isDividedBy(body, grid, block)) return [];
    const [first, second] = [grid, block].map((span) => quote(unit, span));
    const message = `the grid comes first in a launch, but ${first} looks like a block's size and ${second} like a number of blocks`;
    return [source.problem(body, { from: launch.from, to: block.to }, message)];
  });
}
