import path from 'node:path';
import { addTo } from '../maps.ts';

function foldersOf(file: string): string[] {
  const folder = path.dirname(file);
  return folder === file ? [] : [folder, ...foldersOf(folder)];
}

/** Gives, for a file, those of the items that share the most folders with it. */
export function nearestOf<Item>(items: Item[], fileOf: (item: Item) => string): (from: string) => Item[] {
  if (items.length < 2) return () => items;
  const below = new Map<string, Item[]>();
  for (const item of items) for (const folder of foldersOf(fileOf(item))) addTo(below, folder, item);
  return (from) => below.get(foldersOf(from).find((folder) => below.has(folder)) ?? '') ?? [];
}
