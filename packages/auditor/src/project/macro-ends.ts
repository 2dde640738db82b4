// Where a macro stops being defined.
import type { CodeFile } from '@cuguard/cuda-source';
import { addTo, oncePer } from '../maps.ts';

const MOST_LATER_DIRECTIVES = 64;

const directivesByMacro = oncePer(
  (code: CodeFile) => code,
  ({ directives }) => {
    const offsets = new Map<string, number[]>();
    for (const { name, words, from } of directives)
      if (name === 'define' || name === 'undef') addTo(offsets, words[0] ?? '', from);
    return offsets;
  },
);

/** The offset of the first #undef or #define of a name that every build with the text at `offset` meets after it. */
export function endOfMacro(code: CodeFile, name: string, offset: number): number {
  const conditionsAt = (at: number) =>
    code.branches
      .conditionsAt(at)
      .filter(({ expression, holds }) => !(holds && expression === `defined(${name})`))
      .map(({ expression, holds }) => `${holds} ${expression}`);
  const later = (directivesByMacro(code).get(name) ?? []).filter((at) => at > offset).slice(0, MOST_LATER_DIRECTIVES);
  const own = later.length > 0 ? conditionsAt(offset) : [];
  return later.find((at) => conditionsAt(at).every((condition) => own.includes(condition))) ?? Infinity;
}
