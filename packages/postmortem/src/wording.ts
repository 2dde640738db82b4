// What the explanations share in putting text together.

/** Controls other than tab and newline, and the characters that break or reorder a line. */
const UNSAFE = /(?![\t\n])[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]/gu;

/** The text with whatever could steer a terminal spelled out as an escape. */
export function printable(text: string): string {
  return text.replaceAll('\r\n', '\n').replace(UNSAFE, (character) => {
    const code = character.charCodeAt(0);
    return code < 0x100 ? `\\x${code.toString(16).padStart(2, '0')}` : `\\u${code.toString(16).padStart(4, '0')}`;
  });
}

/** Someone else's text, fit to stand inside a line of ours. */
export function excerpt(text: string, longest = 120): string {
  const line = text.slice(0, longest).replace(/\s+/g, ' ').trim();
  return text.length > longest ? `${line}...` : line;
}

export function count(number: number, one: string, many = `${one}s`): string {
  return `${number} ${number === 1 ? one : many}`;
}

/** A line for each of the first items, and one that counts the rest. */
export function firstLines<Item>(items: Item[], most: number, lineOf: (item: Item) => string): string[] {
  const lines = items.slice(0, most).map(lineOf);
  return items.length > most ? [...lines, `and ${items.length - most} more`] : lines;
}

export function section(heading: string, lines: string[]): string {
  return [heading, ...lines].join('\n  ');
}

/** Joins the parts that are there, with an empty line between them. */
export function paragraphs(...parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join('\n\n');
}
