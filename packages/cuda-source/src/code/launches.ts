import type { Span } from '../lexer.ts';
import { type Tokens, isName } from '../tokens.ts';

const LONGEST_CONFIGURATION = 2000;

/** From the kernel's name to the parenthesis that ends its arguments, as far as those are there. */
export interface Launch extends Span {
  /** Where the chevrons open. */
  chevrons: number;
  /** The kernel's expression, which is empty if a macro holds the chevrons alone. */
  kernel: Span;
  /** What is between the chevrons: the grid, the block, and perhaps the shared bytes and the stream. */
  configuration: Span[];
  hasArguments: boolean;
}

export function opensChevrons(tokens: Tokens, index: number): boolean {
  return tokens.match(index, '<', '<', '<') && tokens.at(index - 1) !== '<' && tokens.at(index - 1) !== 'operator';
}

/** Where the expression that ends before `end` starts: names joined by "::", "." or "##", with any brackets. */
function kernelStart(tokens: Tokens, end: number, limit: number): number {
  let start = end;
  for (let index = end - 1; index >= limit;) {
    const word = tokens.at(index);
    const opener =
      word === '>' ? tokens.anglePartner(index) : word === ')' || word === ']' ? tokens.partner(index) : -1;
    if (opener >= limit) {
      start = opener;
      index = opener - 1;
      if (word === ')' && !isName(tokens.at(index))) break;
    } else if (isName(word) || word === 'this') {
      start = index;
      const joint = tokens.at(index - 1) === 'template' ? index - 2 : index - 1;
      if (joint < limit || !/^(?:::|\.|->|##)$/.test(tokens.at(joint))) break;
      start = joint;
      index = joint - 1;
    } else break;
  }
  return start;
}

/** `statement` bounds the search. Undefined if the chevrons do not close in it. */
export function readLaunch(tokens: Tokens, chevrons: number, statement: Span): Launch | undefined {
  const limit = Math.min(statement.to, chevrons + LONGEST_CONFIGURATION);
  let close = chevrons + 3;
  while (close < limit && !(tokens.match(close, '>', '>', '>') && tokens.at(close + 3) !== '>'))
    close = tokens.skip(close);
  if (close >= limit) return undefined;
  const hasArguments = tokens.at(close + 3) === '(';
  const from = kernelStart(tokens, chevrons, statement.from);
  return {
    from,
    to: hasArguments ? tokens.skip(close + 3) : close + 3,
    chevrons,
    kernel: { from, to: chevrons },
    configuration: tokens.split({ from: chevrons + 3, to: close }),
    hasArguments,
  };
}
