// A diff library searches for what changed, in quadratic time if much did. Insertions say where that is.
import { type Insertion, type TextFile, encode, insertInto } from './text-file.ts';

const CONTEXT = 3;

const linesOf = (text: string): string[] => text.match(/[^\n]*\n|[^\n]+/g) ?? [];

/** One line of the old text and those that replace it, each after its mark. */
function rowsFor(line: string, insertions: Insertion[]): string[] {
  if (insertions.length === 0) return line ? [` ${line}`] : [];
  const lines = linesOf(insertInto(line, insertions));
  const kept = lines.indexOf(line);
  const rows = lines.map((each, index) => (index === kept ? ' ' : '+') + each);
  return kept < 0 && line ? [`-${line}`, ...rows] : rows;
}

function rowsOf(text: string, insertions: readonly Insertion[]): string[] {
  const waiting = insertions.toSorted((left, right) => left.at - right.at).reverse();
  const lines = [...linesOf(text), ...(text === '' || text.endsWith('\n') ? [''] : [])];
  let start = 0;
  return lines.flatMap((line, index) => {
    const end = index === lines.length - 1 ? Infinity : start + line.length;
    const own: Insertion[] = [];
    for (let next = waiting.at(-1); next && next.at < end; next = waiting.at(-1)) {
      own.push({ at: next.at - start, text: next.text });
      waiting.pop();
    }
    start = end;
    return rowsFor(line, own);
  });
}

function hunksOf(rows: string[]): string {
  const ranges: { from: number; to: number }[] = [];
  rows.forEach((row, index) => {
    if (row.startsWith(' ')) return;
    const last = ranges.at(-1);
    if (last && index - CONTEXT <= last.to) last.to = index + CONTEXT + 1;
    else ranges.push({ from: Math.max(0, index - CONTEXT), to: index + CONTEXT + 1 });
  });
  let [added, removed] = [0, 0];
  const range = (start: number, length: number) => `${length === 0 ? start : start + 1},${length}`;
  return ranges
    .map(({ from, to }) => {
      const hunk = rows.slice(from, to);
      const count = (mark: string) => hunk.filter((row) => row.startsWith(mark)).length;
      const [plus, minus] = [count('+'), count('-')];
      const head = `@@ -${range(from - added, hunk.length - plus)} +${range(from - removed, hunk.length - minus)} @@\n`;
      [added, removed] = [added + plus, removed + minus];
      return head + hunk.map((row) => (row.endsWith('\n') ? row : `${row}\n\\ No newline at end of file\n`)).join('');
    })
    .join('');
}

/** A unified diff for `git apply` or `patch -p1`, in the file's own bytes. That of a UTF-16 file is only to be read. */
export function diffOf(name: string, { text, encoding }: TextFile, insertions: readonly Insertion[]): Buffer {
  // eslint-disable-next-line no-control-regex
  const needsQuotes = /["\\\0-\x1f]/.test(name);
  const label = (side: string) =>
    needsQuotes ? JSON.stringify(`${side}/${name}`) : `${side}/${name}${name.includes(' ') ? '\t' : ''}`;
  return Buffer.concat([
    Buffer.from(`--- ${label('a')}\n+++ ${label('b')}\n`),
    encode({ text: hunksOf(rowsOf(text, insertions)), encoding: encoding === 'latin1' ? encoding : 'utf8' }),
  ]);
}
