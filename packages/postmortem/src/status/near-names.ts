import type { StatusTable } from './table.ts';

const MOST_NAMES = 5;
const LONGEST_WORD = 100;

const lettersOf = (name: string) => name.toLowerCase().replace(/[^a-z\d]/g, '');

/** Levenshtein's distance. */
function editsBetween(left: string, right: string): number {
  let row = Array.from({ length: right.length + 1 }, (_, index) => index);
  for (let i = 0; i < left.length; i++) {
    const next = [i + 1];
    for (let j = 0; j < right.length; j++) {
      const replaced = (row[j] ?? 0) + Number(left[i] !== right[j]);
      next.push(Math.min(replaced, (row[j + 1] ?? 0) + 1, (next[j] ?? 0) + 1));
    }
    row = next;
  }
  return row.at(-1) ?? 0;
}

/** The names that the word may be a slip for, or else a part of. */
export function nearNames(word: string, { all }: StatusTable): string[] {
  const typed = word.length > LONGEST_WORD ? '' : lettersOf(word);
  if (typed.length < 5) return [];
  const names = [...new Set(all.map(({ name }) => name))];
  const scored = names.map((name) => ({ name, edits: editsBetween(typed, lettersOf(name)) }));
  scored.sort((left, right) => left.edits - right.edits);
  const allowed = Math.min((scored[0]?.edits ?? 0) * 2, 3, Math.floor(typed.length / 5));
  const slips = scored.filter(({ edits }) => edits <= allowed).map(({ name }) => name);
  const near = slips.length > 0 ? slips : names.filter((name) => lettersOf(name).includes(typed));
  return near.slice(0, MOST_NAMES);
}
