// DWARF's .debug_line, versions 2 to 4, with the extension by which -lineinfo records inlining.
import path from 'node:path';
import { Cursor, Damage } from './bytes.ts';

export interface SourceFile {
  path: string;
  /** In bytes when it was compiled, or 0 if that is not known. */
  size: number;
}

export interface Place {
  file: SourceFile | undefined;
  line: number;
  /** For inlined code, the offset of its function's name in .debug_str. */
  name: number | undefined;
}

/** How a unit's line program is encoded. */
export interface Encoding {
  step: number;
  lineBase: number;
  lineRange: number;
  argumentCounts: number[];
}

interface Unit extends Encoding {
  bytes: Buffer;
  start: number;

  files: SourceFile[];
  nameBase: number;
}

/** `caller` is the number of the row, counted from 1 in its sequence, at which this one is inlined. */
type Visit = (address: number, file: number, line: number, caller: number, name: number) => void;

const damaged = () => new Damage('damaged in its debugging information');

/** The cursor is just after the length of a unit's header. */
export function readEncoding(cursor: Cursor, version: number): Encoding {
  const step = cursor.byte();
  cursor.at += version >= 4 ? 2 : 1;
  const [lineBase, lineRange] = [(cursor.byte() << 24) >> 24, cursor.byte()];
  if (lineRange === 0) throw damaged();
  const argumentCounts = Array.from({ length: cursor.byte() }, (_, opcode) => (opcode === 0 ? 0 : cursor.byte()));
  return { step, lineBase, lineRange, argumentCounts };
}

function readUnit(bytes: Buffer): Unit | undefined {
  const cursor = new Cursor(bytes);
  const version = cursor.fixed(2);
  if (version < 2 || version > 4) return undefined;
  const start = cursor.fixed(4) + cursor.at;
  const encoding = readEncoding(cursor, version);
  const folders = [''];
  for (let name = cursor.text(); name; name = cursor.text()) folders.push(name);
  const files: SourceFile[] = [];
  for (let name = cursor.text(); name; name = cursor.text()) {
    const [folder = '', , size] = [folders[cursor.leb128()], cursor.leb128(), cursor.leb128()];
    files.push({ path: path.posix.isAbsolute(name) ? name : path.posix.join(folder, name), size });
  }
  const nameBase = cursor.at + 4 <= start ? cursor.fixed(4) : 0;
  return { ...encoding, bytes, start, files, nameBase };
}

/** Visits the rows of one sequence, and gives the address at which it ends. */
export function runSequence(
  { step, lineBase, lineRange, argumentCounts }: Encoding,
  cursor: Cursor,
  visit: Visit,
): number {
  let [address, file, line, caller, name] = [0, 1, 1, 0, 0];
  const firstSpecial = argumentCounts.length;
  while (!cursor.isAtEnd) {
    const opcode = cursor.byte();
    if (opcode === 0) {
      const end = cursor.leb128() + cursor.at;
      const extended = end > cursor.at ? cursor.byte() : undefined;
      if (extended === 1) break;
      if (extended === 2) address = cursor.fixed(Math.min(end - cursor.at, 8));
      if (extended === 0x90) caller = cursor.leb128();
      if (extended === 0x90 || extended === 0x91) name = cursor.leb128();
      cursor.at = end;
    } else if (opcode >= firstSpecial) {
      address += step * Math.floor((opcode - firstSpecial) / lineRange);
      line += lineBase + ((opcode - firstSpecial) % lineRange);
      visit(address, file, line, caller, name);
    } else if (opcode === 1) visit(address, file, line, caller, name);
    else if (opcode === 2) address += step * cursor.leb128();
    else if (opcode === 3) line += cursor.leb128(true);
    else if (opcode === 4) file = cursor.leb128();
    else if (opcode === 8) address += step * Math.floor((255 - firstSpecial) / lineRange);
    else if (opcode === 9) address += cursor.fixed(2);
    else for (let left = argumentCounts[opcode] ?? 0; left > 0; left--) cursor.leb128();
  }
  return address;
}

export class LineTable {
  /** Their rows are not kept, because a library's module has millions. */
  private readonly sequences: { unit: Unit; at: number; from: number; to: number }[] = [];

  constructor(bytes: Buffer) {
    for (const units = new Cursor(bytes); !units.isAtEnd;) {
      const end = units.fixed(4) + units.at;
      if (end > bytes.length) throw damaged();
      const unit = end > units.at ? readUnit(bytes.subarray(units.at, end)) : undefined;
      if (unit) this.addSequences(unit);
      units.at = end;
    }
  }

  private addSequences(unit: Unit): void {
    for (const cursor = new Cursor(unit.bytes, unit.start); !cursor.isAtEnd;) {
      const { at } = cursor;
      let from = Infinity;
      const to = runSequence(unit, cursor, (address) => (from = Math.min(from, address)));
      if (from > 0 && from < to) this.sequences.push({ unit, at, from, to });
    }
  }

  /** A file by its number in the unit that has this instruction. */
  fileAt(pc: number, number: number): SourceFile | undefined {
    return this.sequenceAt(pc)?.unit.files[number - 1];
  }

  private sequenceAt(pc: number) {
    return this.sequences.find(({ from, to }) => from <= pc && pc < to);
  }

  /** The line of an instruction, and then those at which it is inlined. Empty if it has none. */
  placesOf(pc: number): Place[] {
    const sequence = this.sequenceAt(pc);
    if (!sequence) return [];
    const { unit } = sequence;
    const rows: (Place & { caller: number })[] = [];
    let [number, nearest] = [0, 0];
    runSequence(unit, new Cursor(unit.bytes, sequence.at), (address, file, line, caller, name) => {
      rows.push({ file: unit.files[file - 1], line, caller, name: caller ? unit.nameBase + name : undefined });
      if (address <= pc && address >= nearest) [number, nearest] = [rows.length, address];
    });
    const places: Place[] = [];
    for (let row = rows[number - 1]; row; row = rows[number - 1]) {
      places.push(row);
      number = row.caller < number ? row.caller : 0;
    }
    return places;
  }
}
