// Checks a kernel's arguments, and copies each into memory of its own.
import { types } from 'node:util';

/** For a span2d. `data` holds the rows one after the other. */
export interface Matrix<Data> {
  data: Data;
  rows: number;
  columns: number;
}

/** For a span3d. */
export interface Volume<Data> extends Matrix<Data> {
  planes: number;
}

const ARRAYS = {
  Int8Array,
  Uint8Array,
  Int16Array,
  Uint16Array,
  Int32Array,
  Uint32Array,
  BigInt64Array,
  BigUint64Array,
  Float32Array,
  Float64Array,
};

export interface Parameter {
  name: string;
  form: 'boolean' | 'number' | 'array' | 'matrix' | 'volume';
  /** The kind of array whose elements have the C++ type. */
  array: keyof typeof ARRAYS;
  /** Whether the kernel can write to it. */
  isResult: boolean;
}

export interface Copy {
  buffer: ArrayBuffer;
  /** Planes, rows and columns. */
  extents: number[];
  /** The copy, in the form in which it was given. */
  value: unknown;
}

const isObject = (value: unknown): value is Record<string, unknown> => typeof value === 'object' && value !== null;
const tagOf = (value: unknown) => (types.isTypedArray(value) ? value[Symbol.toStringTag] : undefined);

/** For messages. */
export function describe(value: unknown): string {
  if (typeof value === 'string') return JSON.stringify(value.slice(0, 40));
  if (typeof value === 'function') return 'a function';
  return isObject(value) ? (tagOf(value) ?? (Array.isArray(value) ? 'a plain array' : 'an object')) : String(value);
}

function wholeNumber(what: string, value: unknown): number {
  if (typeof value !== 'number') throw new TypeError(`${what} must be a number, not ${describe(value)}`);
  if (!Number.isSafeInteger(value)) throw new RangeError(`${what} must be a whole number below 2^53, not ${value}`);
  return value;
}

export function countOf(what: string, value: unknown): number {
  const count = wholeNumber(what, value);
  if (count < 0) throw new RangeError(`${what} cannot be ${count}`);
  return count;
}

/** Undefined if the value has the parameter's type. Otherwise it completes the sentence "NAME ...". */
export function whyWrongType({ form, array }: Parameter, value: unknown): string | undefined {
  const unless = (isRight: boolean, wanted: string, found = describe(value)) =>
    isRight ? undefined : `must be ${wanted}, not ${found}`;
  if (form === 'boolean') return unless(typeof value === 'boolean', 'true or false');
  if (form === 'number') {
    return unless(typeof value === 'number' || (typeof value === 'bigint' && array.startsWith('Big')), 'a number');
  }
  if (form === 'array') return unless(tagOf(value) === array, array);
  const wanted = `{ data: ${array}, ${form === 'volume' ? 'planes, ' : ''}rows, columns }`;
  if (!isObject(value) || !('data' in value)) return unless(false, wanted);
  return unless(tagOf(value.data) === array, wanted, `one whose data is ${describe(value.data)}`);
}

function copyNumber(what: string, array: Parameter['array'], value: number | bigint): ArrayBuffer {
  if (array === 'Float32Array' || array === 'Float64Array') return ARRAYS[array].of(Number(value)).buffer;
  const whole = BigInt(typeof value === 'bigint' ? value : wholeNumber(what, value));
  const bits = BigInt(8 * ARRAYS[array].BYTES_PER_ELEMENT);
  const least = array.includes('Uint') ? 0n : -(1n << (bits - 1n));
  const most = least + (1n << bits) - 1n;
  if (whole < least || whole > most) throw new RangeError(`${what} must be from ${least} to ${most}, not ${whole}`);
  return BigInt64Array.of(whole).buffer.slice(0, Number(bits / 8n)); // CUDA's hosts are little-endian
}

function copyArray(array: Parameter['array'], value: NodeJS.TypedArray) {
  const { buffer } = new Uint8Array(new Uint8Array(value.buffer, value.byteOffset, value.byteLength));
  return { buffer, data: new ARRAYS[array](buffer) };
}

/** `value` has passed whyWrongType. */
export function copyOf(kernel: string, { name, form, array }: Parameter, value: unknown): Copy {
  const what = `${name} of kernel ${kernel}`;
  if (form === 'boolean' || form === 'number') {
    const number = form === 'boolean' ? Number(value) : (value as number | bigint);
    return { buffer: copyNumber(what, array, number), extents: [0, 0, 0], value };
  }
  if (form === 'array') {
    const { buffer, data } = copyArray(array, value as NodeJS.TypedArray);
    return { buffer, extents: [0, 0, 0], value: data };
  }
  const given = value as Volume<NodeJS.TypedArray>;
  const axes = form === 'volume' ? (['planes', 'rows', 'columns'] as const) : (['rows', 'columns'] as const);
  const sizes = axes.map((axis) => countOf(`${name}.${axis} of kernel ${kernel}`, given[axis]));
  const { buffer, data } = copyArray(array, given.data);
  if (sizes.reduce((product, size) => product * size) !== data.length) {
    throw new RangeError(`${what} has ${data.length} elements, which is not ${sizes.join(' by ')}`);
  }
  const shape = Object.fromEntries(axes.map((axis, index) => [axis, sizes[index]]));
  return { buffer, extents: [1, ...sizes].slice(-3), value: { data, ...shape } };
}
