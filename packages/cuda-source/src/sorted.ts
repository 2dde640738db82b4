/** The index of the last item whose key is at most `key`, or -1. The keys must ascend. */
export function lastUpTo<Item>(items: readonly Item[], key: number, keyOf: (item: Item) => number): number {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (keyOf(items[middle] as Item) <= key) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}
