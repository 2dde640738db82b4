// Which C++ types JavaScript can pass, and as what.

/** The Parameter of the generated detail/arguments.ts, less its name. */
export interface Passing {
  form: 'boolean' | 'number' | 'array' | 'matrix' | 'volume';
  array: string;
  isResult: boolean;
}

const VIEW_FORMS: Record<string, Passing['form']> = { span: 'array', span2d: 'matrix', span3d: 'volume' };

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

/** `type` has its aliases spelled out. Undefined if JavaScript has nothing of that type. */
export function passingOf(type: string, prefix: string): Passing | undefined {
  const plain = type.replace(new RegExp(`^::${prefix}::detail::type<(.*)>$`), '$1');
  if (bare(plain) === 'bool') return { form: 'boolean', array: 'Uint8Array', isResult: false };
  const [, view = '', viewed] = new RegExp(`^::${prefix}::(span\\w*)<([^,<>]+)(?:,[^<>]*)?>$`).exec(plain) ?? [];
  const element = viewed ?? /^([^*<>]+?) ?(?:\*|\[\d*\])$/.exec(plain)?.[1];
  const array = arrayOf(bare(element ?? plain));
  if (!array) return undefined;
  if (element === undefined) return { form: 'number', array, isResult: false };
  return { form: VIEW_FORMS[view] ?? 'array', array, isResult: !/\bconst\b/.test(element) };
}
