// Which branch of an #if a build takes is not known. So a file is read several times over, each time as some build
// would see it, until every branch has been in one reading.
import { type Branch, type Branches, type Stretch, pathTo } from '../branches.ts';
import type { Span, Words } from '../lexer.ts';
import { Tokens } from '../tokens.ts';

const MOST_CONFIGURATIONS = 64;
const MOST_TOKENS = 4_000_000; // in all readings of a file together

/** Takes `first`, and then from each group whichever `choose` likes of the branches that agree with those so far. */
function select(root: Branch, first: Branch, choose: (possible: Branch[]) => Branch | undefined): Set<Branch> {
  const taken = new Set<Branch>();
  const assumed = new Map<string, boolean>();
  const take = (branch: Branch) => {
    taken.add(branch);
    for (const { expression, holds } of branch.conditions) assumed.set(expression, holds);
  };
  const agrees = ({ dead, conditions }: Branch) =>
    !dead && conditions.every(({ expression, holds }) => assumed.get(expression) !== !holds);
  const visit = (parent: Branch) => {
    for (const group of parent.groups) {
      const chosen = group.find((each) => taken.has(each)) ?? choose(group.filter(agrees));
      if (!chosen) continue;
      take(chosen);
      visit(chosen);
    }
  };
  pathTo(first).forEach(take);
  visit(root);
  return taken;
}

function tokensOf(code: Words, stretches: Stretch[], taken: Set<Branch>): Tokens {
  const spans: Span[] = [];
  for (const { from, to } of stretches.filter(({ branch }) => taken.has(branch))) {
    const last = spans.at(-1);
    if (last?.to === from) last.to = to;
    else spans.push({ from, to });
  }
  const pick = <Item>(all: Item[]) => ([] as Item[]).concat(...spans.map(({ from, to }) => all.slice(from, to)));
  const isAll = spans[0]?.from === 0 && spans[0].to === code.words.length;
  return new Tokens(isAll ? code : { words: pick(code.words), starts: pick(code.starts) });
}

export interface Configurations {
  readings: Tokens[];
  /** The offset of the first code that is in no reading, if the limits were reached. */
  unread: number | undefined;
}

export function configurationsOf(code: Words, { root, stretches }: Branches): Configurations {
  if (stretches.length === 1) return { readings: [new Tokens(code)], unread: undefined };
  const readings: Tokens[] = [];
  let waiting = stretches.filter(({ branch, from, to }) => !branch.dead && to > from);
  for (let tokens = 0; waiting[0] && readings.length < MOST_CONFIGURATIONS && tokens < MOST_TOKENS;) {
    const wanted = new Set(waiting.flatMap(({ branch }) => pathTo(branch)));
    const taken = select(root, waiting[0].branch, (all) => all.find((each) => wanted.has(each)) ?? all[0]);
    const reading = tokensOf(code, stretches, taken);
    readings.push(reading);
    tokens += reading.words.length;
    waiting = waiting.filter(({ branch }) => !taken.has(branch));
  }
  // A branch that nobody builds may well be broken. A build that defines nothing has few of those.
  if (readings.some(({ unpaired }) => unpaired.length > 0)) {
    const needsNothing = ({ conditions }: Branch) => conditions.every(({ holds }) => !holds);
    const taken = select(root, root, (all) => all.find(needsNothing));
    readings.push(tokensOf(code, stretches, taken));
  }
  return { readings, unread: waiting[0] && code.starts[waiting[0].from] };
}
