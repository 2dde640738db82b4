import { type Body, type Span, isName, lastUpTo } from '@cuguard/cuda-source';
import { type Assignment, assignmentsIn } from '../analysis/assignments.ts';
import { sitesOf } from '../analysis/sites.ts';
import type { Finding } from '../finding.ts';
import { addTo, oncePer } from '../maps.ts';
import type { Unit } from '../project/project.ts';

// Without underscores or case. A name with "blocks" may be a block's size too, so it never counts against a grid.
const NAMES_BLOCK = /^(?:n|num)?threads?(?:perblock|count|dims?)?$|^(?:dim)?block(?:size|dims?)?$|^tpb$/;
const NAMES_GRID = /^(?:n|num)?blocks(?:pergrid)?$|^blockcount$|^(?:dim)?grid(?:size|dims?)?$/;

const assignmentsByName = oncePer(
  (body: Body) => body,
  (body) => {
    const byName = new Map<string, Assignment[]>();
    for (const each of assignmentsIn(body)) addTo(byName, each.name, each);
    return byName;
  },
);

/** An argument, and the value that it was last given if it is a variable. */
function formsOf(body: Body, argument: Span): Span[] {
  const all = (argument.to === argument.from + 1 && assignmentsByName(body).get(body.tokens.at(argument.from))) || [];
  const last = all[lastUpTo(all, argument.from, ({ at }) => at)];
  return last ? [argument, last.value] : [argument];
}

/** Whether `count` is something divided by `size`, as the number of blocks is by their size. */
function isDividedBy(body: Body, count: Span, size: Span): boolean {
  const { tokens } = body;
  const sizes = formsOf(body, size)
    .filter(({ from, to }) => to === from + 1)
    .map(({ from }) => tokens.at(from));
  return formsOf(body, count).some(({ from, to }) => {
    const words = tokens.slice({ from, to });
    // Only division that rounds up: "<<<n, total / n>>>" is a sound way to share out work.
    const roundsUp = (at: number) =>
      /ceil/i.test(words.join('')) ||
      (words[at - 1] === ')' && words.slice(0, at).some((word) => word === '+' || word === '-'));
    return words.some((word, at) => word === '/' && sizes.includes(words[at + 1] ?? '') && roundsUp(at));
  });
}

function isNamed(body: Body, { from, to }: Span, pattern: RegExp): boolean {
  const word = body.tokens.at(from);
  return to === from + 1 && isName(word) && pattern.test(word.replaceAll('_', '').toLowerCase());
}

export function swappedLaunchConfig(unit: Unit): Finding[] {
  const { source, body } = unit;
  return sitesOf(unit).launches.flatMap((launch) => {
    const [grid, block] = launch.configuration;
    if (!grid || !block || isDividedBy(body, grid, block)) return [];
    const isSwapped = isNamed(body, grid, NAMES_BLOCK) && isNamed(body, block, NAMES_GRID);
    if (!isSwapped && !isDividedBy(body, block, grid)) return [];
    const [first, second] = [grid, block].map((span) => body.tokens.spell(span).slice(0, 100));
    const message = `the grid comes first in a launch, but ${first} looks like a block's size and ${second} like a number of blocks`;
    return [source.finding('swapped-launch-config', body, { from: launch.from, to: block.to }, message)];
  });
}
