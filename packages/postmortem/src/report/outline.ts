// Finds the parts of a report without parsing it, so that those of a broken one can be parsed one by one.
import { InputError } from '@cuguard/core';
import { createScanner } from 'jsonc-parser';
import { DEEPEST_NESTING } from '../limits.ts';

export interface Outline {
  /** Just past the bracket that opens the failures. */
  headEnd?: number;
  /** The start and end of each failure whose braces close. */
  failures: [number, number][];
  /** Just past the brace that closes the whole. */
  end?: number;
}

export function outline(source: string, text: string): Outline {
  const found: Outline = { failures: [] };
  const scanner = createScanner(text, true);
  let [depth, start, key, inFailures] = [0, 0, '', false];
  for (scanner.scan(); scanner.getTokenOffset() < text.length; scanner.scan()) {
    const offset = scanner.getTokenOffset();
    const first = text[offset];
    if (first === '"' && depth === 1) key = scanner.getTokenValue();
    if (first === '{' || first === '[') {
      if (++depth > DEEPEST_NESTING) throw new InputError(`${source} is nested more than ${DEEPEST_NESTING} deep`);
      if (depth === 2) inFailures = first === '[' && key === 'failures';
      if (depth === 2 && inFailures) found.headEnd = offset + 1;
      if (depth === 3) start = offset;
    } else if (first === '}' || first === ']') {
      if (depth === 3 && inFailures) found.failures.push([start, offset + 1]);
      if (--depth === 0) return { ...found, end: offset + 1 };
    }
  }
  return found;
}
