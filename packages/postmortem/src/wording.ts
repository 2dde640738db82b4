// What the explanations share in putting text together.
import { count } from '@cuguard/core';

/** Someone else's text, fit to stand inside a line of ours. */
export function excerpt(text: string, longest = 120): string {
  const line = text.slice(0, longest).replace(/\s+/g, ' ').trim();
  return text.length > longest ? `${line}...` : line;
}

/** A line for each of the first items, and one that counts the rest. */
export function firstLines<Item>(items: Item[], most: number, lineOf: (item: Item) => string): string[] {
  const lines = items.slice(0, most).map(lineOf);
  return items.length > most ? [...lines, `and ${items.length - most} more`] : lines;
}

/** A line of a report, such as "at        a.cu:3, in main". */
export const labelled = (label: string, ...parts: (string | false | null | undefined)[]) =>
  `${label.padEnd(9)} ${parts.filter(Boolean).join(', ')}`;

export const sourceLineOf = (source: string | null) => (source ? [labelled('', `| ${excerpt(source, 200)}`)] : []);

export const grouped = (number: number) => number.toLocaleString('en-US');

/** As `count`, but with grouped digits: "4,004 bytes". */
export const groupedCount = (number: number, noun: string) => count(number, noun).replace(/^\d+/, grouped(number));

/** The sizes 4, 2 and 1 give "4x2". */
export const shapeOf = (sizes: number[]) => sizes.join('x').replace(/(?:x1)+$/, '');

export function section(heading: string, lines: string[]): string {
  return [heading, ...lines].join('\n  ');
}

/** Joins the parts that are there, with an empty line between them. */
export function paragraphs(...parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join('\n\n');
}
