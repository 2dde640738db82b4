export function addTo<Key, Item>(lists: Map<Key, Item[]>, key: Key, item: Item): void {
  if (!lists.get(key)?.push(item)) lists.set(key, [item]);
}

export function remember<Key, Value>(
  memory: {
    has: (key: Key) => boolean;
    get: (key: Key) => Value | undefined;
    set: (key: Key, value: Value) => unknown;
  },
  key: Key,
  compute: () => Value,
): Value {
  const known = memory.get(key);
  if (known !== undefined || memory.has(key)) return known as Value;
  const value = compute();
  memory.set(key, value);
  return value;
}

/**
 * A function that computes its result once for each object. The result is kept on the object, since the many short-lived
 * keys of a WeakMap would double the garbage collector's work.
 */
export function oncePer<Argument, Value>(
  keyOf: (argument: Argument) => object,
  compute: (argument: Argument) => Value,
) {
  const slot = Symbol();
  return (argument: Argument): Value => {
    const key = keyOf(argument) as { [slot]?: { value: Value } };
    return (key[slot] ??= { value: compute(argument) }).value;
  };
}
