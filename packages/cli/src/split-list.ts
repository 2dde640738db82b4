/** The words of a list that is separated by commas or spaces. */
export function splitList(list: string): string[] {
  return list.split(/[\s,]+/).filter(Boolean);
}
