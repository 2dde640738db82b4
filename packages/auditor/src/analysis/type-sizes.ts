// The sizes of the types that C++, CUDA and cuguard define, on 64-bit Linux.
import { type Type, spellType } from './type-names.ts';

const LARGEST_SCALAR = 8;
const PACKET_BYTES = 16;
const SCALARS: [RegExp, number][] = [
  [/^(?:(?:(?:un)?signed |u)?char|bool|byte|u?int8_t|__nv_fp8_e\dm\d)$/, 1],
  [/^(?:(?:(?:un)?signed |u)?short(?: int)?|u?int16_t|(?:__)?(?:nv_)?(?:half|bfloat16)|B?Float16|Half)$/, 2],
  [/^(?:(?:(?:un)?signed |u)?int|(?:un)?signed|float|u?int32_t)$/, 4],
  [/^(?:(?:(?:un)?signed |u)?long(?: ?long)?(?: int)?|double|u?int(?:64|ptr)_t|s?size_t|ptrdiff_t)$/, 8],
];
const COMPLEX: Record<string, string> = { cuComplex: 'float2', cuFloatComplex: 'float2', cuDoubleComplex: 'double2' };

export function scalarSizeOf({ name, stars }: Pick<Type, 'name' | 'stars'>): number | undefined {
  return stars > 0 ? LARGEST_SCALAR : SCALARS.find(([pattern]) => pattern.test(name))?.[1];
}

/** Undefined for a class or a template's parameter. */
export function sizeOf(type: Type): number | undefined {
  const [element, ...extents] = type.arguments;
  if (type.stars === 0 && element && /^(?:packet|array)$/.test(type.name)) {
    const count = extents.reduce((product, { name }) => product * Number(name), 1);
    return extents.length === 0 ? PACKET_BYTES : count * (sizeOf(element) ?? NaN) || undefined;
  }
  const vector = Object.hasOwn(COMPLEX, type.name) ? (COMPLEX[type.name] ?? '') : type.name;
  const [, name = '', count] = /^(\w+?)([1-4])(?:_\d\da)?$/.exec(vector) ?? [];
  return scalarSizeOf(type) ?? (Number(count) * (scalarSizeOf({ name, stars: 0 }) ?? NaN) || undefined);
}

/** Whether a type is known to be no wider than another. */
export function fitsIn(type: Type, element: Type): boolean {
  if (spellType(type) === spellType(element) || /^(?:void|value_type|element_type|decltype\b.*)$/.test(type.name))
    return true;
  return (sizeOf(type) ?? Infinity) <= (sizeOf(element) ?? 1);
}

/** Whether so many bytes are more than an element. One of unknown size is taken to be as large as any number. */
export const exceeds = (bytes: number, element: Type): boolean => bytes > (sizeOf(element) ?? LARGEST_SCALAR);
