// A part of an open file, read only on demand and never beyond its end.
import { readSync } from 'node:fs';
import { LARGEST_SECTION_MEBIBYTES } from '../limits.ts';

/** Its message completes "the dump is ...". */
export class Damage extends Error {}

export class Region {
  constructor(
    private readonly descriptor: number,
    private readonly start: number,
    readonly size: number,
  ) {}

  part(offset: number, size: number): Region {
    if (offset + size > this.size) throw new Damage('cut off or damaged: it refers to data beyond its end');
    return new Region(this.descriptor, this.start + offset, size);
  }

  read(offset = 0, size = this.size - offset): Buffer {
    const { start } = this.part(offset, size);
    if (size > LARGEST_SECTION_MEBIBYTES * 2 ** 20)
      throw new Damage(`too large: a section that is needed has more than ${LARGEST_SECTION_MEBIBYTES} MiB`);
    const bytes = Buffer.allocUnsafe(size);
    if (readSync(this.descriptor, bytes, 0, size, start) < size) throw new Damage('cut off');
    return bytes;
  }

  /** The string that starts there, cut at `longest` bytes. */
  text(offset: number, longest = 1 << 16): string {
    const bytes = this.read(offset, Math.max(0, Math.min(longest, this.size - offset)));
    const end = bytes.indexOf(0);
    return bytes.toString('utf8', 0, end < 0 ? undefined : end);
  }
}

/** Addresses and sizes are far below 2^53. A damaged one only has to stay large. */
export const u64 = (bytes: Buffer, at: number) => bytes.readUInt32LE(at) + bytes.readUInt32LE(at + 4) * 2 ** 32;

/** Reads DWARF's encodings in sequence. */
export class Cursor {
  constructor(
    private readonly bytes: Buffer,
    public at = 0,
  ) {}

  get isAtEnd(): boolean {
    return this.at >= this.bytes.length;
  }

  byte(): number {
    const byte = this.bytes[this.at++];
    if (byte === undefined) throw new Damage('damaged in its debugging information');
    return byte;
  }

  fixed(size: number): number {
    let value = 0;
    for (let index = 0; index < size; index++) value += this.byte() * 256 ** index;
    return value;
  }

  leb128(isSigned = false): number {
    for (let value = 0, scale = 1; scale < 2 ** 70;) {
      const byte = this.byte();
      value += (byte & 0x7f) * scale;
      scale *= 128;
      if (byte < 0x80) return isSigned && byte & 0x40 ? value - scale : value;
    }
    throw new Damage('damaged in its debugging information');
  }

  text(): string {
    const start = this.at;
    while (this.byte() !== 0);
    return this.bytes.toString('utf8', start, this.at - 1);
  }
}
