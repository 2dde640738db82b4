// The sections of a 64-bit ELF file. A dump is one, and so is each module in it. A busy GPU's has a million sections,
// so they are visited in batches, where ELF libraries load the file whole.
import { Damage, type Region, u64 } from './bytes.ts';

const HEADER_SIZE = 64;
const BATCH = 4096;

export interface Section {
  index: number;
  /** An offset into the table of names. */
  name: number;
  type: number;
  /** Where it was loaded. */
  address: number;
  offset: number;
  size: number;
  /** In a dump, the section of the table that this belongs to, and the row. */
  link: number;
  info: number;
  rowSize: number;
}

export const isElf = (head: Buffer) => head.toString('latin1', 0, 4) === '\x7fELF';

function sectionAt(bytes: Buffer, at: number, index: number): Section {
  return {
    index,
    name: bytes.readUInt32LE(at),
    type: bytes.readUInt32LE(at + 4),
    address: u64(bytes, at + 16),
    offset: u64(bytes, at + 24),
    size: u64(bytes, at + 32),
    link: bytes.readUInt32LE(at + 40),
    info: bytes.readUInt32LE(at + 44),
    rowSize: u64(bytes, at + 56),
  };
}

export class Elf {
  private readonly headers: Region;
  private readonly namesIndex: number;

  constructor(private readonly file: Region) {
    const head = file.read(0, HEADER_SIZE);
    const start = u64(head, 40);
    if (start === 0) throw new Damage('cut off: it has no table of sections, which is written last');
    if (!isElf(head) || head.readUInt16LE(58) !== HEADER_SIZE) throw new Damage('damaged in a header');
    // Numbers too large for the header are in the first section's.
    const first = sectionAt(file.read(start, HEADER_SIZE), 0, 0);
    this.headers = file.part(start, (head.readUInt16LE(60) || first.size) * HEADER_SIZE);
    this.namesIndex = head.readUInt16LE(62) === 0xffff ? first.link : head.readUInt16LE(62);
  }

  get count(): number {
    return this.headers.size / HEADER_SIZE;
  }

  section(index: number): Section {
    return sectionAt(this.headers.read(index * HEADER_SIZE, HEADER_SIZE), 0, index);
  }

  *sections(isWanted: (type: number) => boolean): Generator<Section> {
    for (let from = 0; from < this.headers.size; from += BATCH * HEADER_SIZE) {
      const bytes = this.headers.read(from, Math.min(BATCH * HEADER_SIZE, this.headers.size - from));
      for (let at = 0; at < bytes.length; at += HEADER_SIZE) {
        if (isWanted(bytes.readUInt32LE(at + 4))) yield sectionAt(bytes, at, (from + at) / HEADER_SIZE);
      }
    }
  }

  contents({ offset, size }: Section): Region {
    return this.file.part(offset, size);
  }

  named(name: string, type: number): Region | undefined {
    const names = this.contents(this.section(this.namesIndex));
    for (const section of this.sections((each) => each === type)) {
      if (names.text(section.name, name.length + 1) === name) return this.contents(section);
    }
    return undefined;
  }

  /** Rows grow from one driver to the next. `least` is the size of the fields that every version has. */
  rows(section: Section | undefined, least: number, most: number): Buffer[] {
    if (!section?.size) return [];
    const { size, rowSize } = section;
    if (rowSize < least || size % rowSize !== 0 || size / rowSize > most) throw new Damage('damaged in a table');
    const bytes = this.contents(section).read();
    return Array.from({ length: size / rowSize }, (_, row) => bytes.subarray(row * rowSize, (row + 1) * rowSize));
  }
}
