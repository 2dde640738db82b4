// Which C++ types JavaScript can pass, and as what.

/** The Parameter of the generated detail/arguments.ts, less its name. */
export interface Passing {
  form: 'boolean' | 'number' | 'array' | 'matrix' | 'volume';
  array: string;
  isResult: boolean;
}

/** By their number of axes, less one. */
const SPANS = ['span', 'span2d', 'span3d'];
const FORMS = ['array', 'matrix', 'volume'] as const;
const HALF_PRECISION = /^(?:__)?(?:nv_)?(?:half|bfloat16)$/;

const ALIASES: Record<string, string> = {
  size_t: 'uint64_t',
  uintptr_t: 'uint64_t',
  ulong: 'uint64_t',
  ptrdiff_t: 'int64_t',
  intptr_t: 'int64_t',
  ssize_t: 'int64_t',
  uint: 'uint32_t',
  ushort: 'uint16_t',
};

/** The typed array whose elements are of this type, on 64-bit Linux. */
function arrayOf(type: string): string | undefined {
  if (type === 'float' || type === 'double') return type === 'float' ? 'Float32Array' : 'Float64Array';
  const integers = (isUnsigned: boolean, bits: string) =>
    `${bits === '64' ? 'Big' : ''}${isUnsigned ? 'Uint' : 'Int'}${bits}Array`;
  const [, sign, bits] =
    /^(u?)int(8|16|32|64)_t$/.exec(Object.hasOwn(ALIASES, type) ? (ALIASES[type] ?? '') : type) ?? [];
  if (bits) return integers(sign === 'u', bits);
  if (!/^(?:(?:(?:un)?signed|char|short|int|long)(?: |$))+$/.test(type)) return undefined;
  const size = /char|short|long/.exec(type)?.[0] ?? 'int';
  return integers(type.includes('unsigned'), { char: '8', short: '16', long: '64' }[size] ?? '32');
}

const bare = (type: string) =>
  type
    .replace(/\bconst\b|(?:::)?std::/g, '')
    .replace(/ +/g, ' ')
    .trim();

/**
 * How JavaScript passes a type that has its aliases spelled out, or else the reason why it cannot. `madeFrom` is the span
 * that the native half converts, for a checked pointer or a strided view.
 */
export function passingOf(type: string, prefix: string): (Passing & { madeFrom?: string }) | string {
  const plain = type.replace(new RegExp(`^::${prefix}::detail::type<(.*)>$`), '$1');
  if (bare(plain) === 'bool') return { form: 'boolean', array: 'Uint8Array', isResult: false };
  const views = new RegExp(`^::${prefix}::(span\\w*|strided|ptr|restrict_ptr)<([^<>]+)>$`);
  const [, view = '', given] = views.exec(plain) ?? [];
  const [viewed, ...rest] = given?.split(/ ?, ?/) ?? [];
  const element = viewed ?? /^([^*<>]+?) ?(?:\*|\[\d*\])$/.exec(plain)?.[1];
  if (HALF_PRECISION.test(bare(element ?? plain)))
    return 'the bindings pass no half or bfloat16 values. Take them as float, or take their bits as std::uint16_t';
  const array = arrayOf(bare(element ?? plain));
  if (!array) return 'JavaScript can pass only numbers, bool, and views of or pointers to numbers';
  if (element === undefined) return { form: 'number', array, isResult: false };

  const axis = view === 'strided' ? parseInt(rest.shift() ?? '') - 1 : Math.max(0, SPANS.indexOf(view));
  const [form, span] = [FORMS[axis], SPANS[axis]];
  if (!form || !span)
    return 'JavaScript can pass a strided view only if its rank is written as 1, 2 or 3. Take a span and the extents, and make the view in the kernel';
  const isConverted = view !== '' && view !== span;
  return {
    form,
    array,
    isResult: !/\bconst\b/.test(element),
    ...(isConverted && { madeFrom: `::${prefix}::${span}<${[element, ...rest].join(', ')}>` }),
  };
}
