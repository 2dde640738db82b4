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
  if (memory.has(key)) return memory.get(key) as Value;
  const value = compute();
  memory.set(key, value);
  return value;
}

/** A function that computes its result once for each object, and holds it no longer than the object lives. */
export function oncePer<Argument, Value>(
  keyOf: (argument: Argument) => object,
  compute: (argument: Argument) => Value,
) {
  const memory = new WeakMap<object, Value>();
  return (argument: Argument): Value => remember(memory, keyOf(argument), () => compute(argument));
}
