// The inlined calls of a module built with -G, which has them in DWARF's .debug_info and not in its line table.
import { Cursor, Damage } from './bytes.ts';

const [SUBPROGRAM, INLINED_CALL] = [0x2e, 0x1d];
const AT = { name: 0x03, low: 0x11, high: 0x12, origin: 0x31, file: 0x58, line: 0x59, symbol: 0x2007 };
const FORM = { string: 0x08, signed: 0x0d, unsigned: 0x0f, block: 0x09, anyUnit: 0x10 };
/** By form, of a value and of a block's length. */
const SIZES: Record<number, number> = {
  1: 8,
  5: 2,
  6: 4,
  7: 8,
  11: 1,
  12: 1,
  14: 4,
  16: 8,
  17: 1,
  18: 2,
  19: 4,
  20: 8,
};
const BLOCK_SIZES: Record<number, number> = { 3: 2, 4: 4, 10: 1 };

export interface InlinedCall {
  from: number;
  to: number;
  symbol: string;
  /** Of the call. The file is a number in the line table. */
  file: number;
  line: number;
}

type Shapes = Map<number, { tag: number; attributes: [name: number, form: number][] }>;

function readShapes(cursor: Cursor): Shapes {
  const shapes: Shapes = new Map();
  for (let code = cursor.leb128(); code !== 0; code = cursor.leb128()) {
    const [tag] = [cursor.leb128(), cursor.byte()];
    const attributes: [number, number][] = [];
    for (let name; (name = cursor.leb128()) !== 0;) attributes.push([name, cursor.leb128()]);
    cursor.byte();
    shapes.set(code, { tag, attributes });
  }
  return shapes;
}

function readValue(cursor: Cursor, form: number): number | string {
  const [size, lengthSize] = [SIZES[form], BLOCK_SIZES[form]];
  if (size) return cursor.fixed(size);
  if (form === FORM.string) return cursor.text();
  if (form === FORM.signed || form === FORM.unsigned) return cursor.leb128();
  if (!lengthSize && form !== FORM.block) throw new Damage('damaged in its debugging information');
  const length = lengthSize ? cursor.fixed(lengthSize) : cursor.leb128();
  cursor.at += length;
  return length;
}

/** Each comes before those inside it. nvcc writes version 2 of DWARF, and units of any other are passed over. */
export function readInlinedCalls(info: Buffer, abbreviations: Buffer): InlinedCall[] {
  const symbols = new Map<number, string>();
  const calls: (Omit<InlinedCall, 'symbol'> & { origin: number })[] = [];
  for (const cursor = new Cursor(info); !cursor.isAtEnd;) {
    const unit = cursor.at;
    const end = cursor.fixed(4) + cursor.at;
    const shapes = cursor.fixed(2) === 2 ? readShapes(new Cursor(abbreviations, cursor.fixed(4))) : undefined;
    for (cursor.at++; shapes && cursor.at < end;) {
      const { at } = cursor;
      const { tag, attributes = [] } = shapes.get(cursor.leb128()) ?? {};
      const values = new Map(attributes.map(([name, form]) => [name, readValue(cursor, form)]));
      const number = (name: number) => Number(values.get(name) ?? 0);
      if (tag === SUBPROGRAM) symbols.set(at, String(values.get(AT.symbol) ?? values.get(AT.name) ?? ''));
      if (tag !== INLINED_CALL) continue;
      const base = attributes.some(([name, form]) => name === AT.origin && form === FORM.anyUnit) ? 0 : unit;
      const [from, to, file, line] = [number(AT.low), number(AT.high), number(AT.file), number(AT.line)];
      calls.push({ from, to, file, line, origin: base + number(AT.origin) });
    }
    cursor.at = end;
  }
  return calls.map(({ origin, ...call }) => ({ ...call, symbol: symbols.get(origin) ?? '' }));
}
