import { blankSpans } from './blanking.ts';
import { type Span, inOrder, lex } from './lexer.ts';

/** Whether the brace at `index` follows a function's parameters. */
function opensBody(words: string[], index: number): boolean {
  let before = index - 1;
  while (words[before] === 'const' || words[before] === 'noexcept') before--;
  return words[before] === ')';
}

/**
 * Empties the bodies of functions. They hold most of the text and nearly all that the grammar trips on. Inside one,
 * only the first branch of each #if is followed, since every branch may open the same brace.
 */
export function blankBodies(text: string): string {
  const lexed = lex(text);
  const { words, starts } = lexed.code;
  const bodies: Span[] = [];
  let body: { from: number; depth: number; inFirstBranch: boolean[] } | undefined;
  for (const item of inOrder(lexed)) {
    if (typeof item !== 'number') {
      if (item.name.startsWith('if')) body?.inFirstBranch.push(true);
      else if (!/^(el|endif)/.test(item.name)) continue;
      else if (body?.inFirstBranch.pop() === undefined)
        body = undefined; // the signature itself is conditional
      else if (item.name !== 'endif') body.inFirstBranch.push(false);
      continue;
    }
    const [word, at = 0] = [words[item], starts[item]];
    if (!body) {
      if (word === '{' && opensBody(words, item)) body = { from: at + 1, depth: 1, inFirstBranch: [] };
    } else if ((word === '{' || word === '}') && !body.inFirstBranch.includes(false)) {
      body.depth += word === '{' ? 1 : -1;
      if (body.depth > 0) continue;
      if (body.inFirstBranch.length === 0) bodies.push({ from: body.from, to: at });
      body = undefined;
    }
  }
  return blankSpans(text, bodies);
}
