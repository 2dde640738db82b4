// GNU addr2line, up to 2.42 at least, misreads DWARF 5. Where a function's lines do not name their file, it gives the
// unit's file 0, although they belong to file 1. File 0 is the file that was compiled, which for nvcc is a temporary
// one. File 1 is that of the unit's first function, and is often a header.
import path from 'node:path';
import { Cursor, Damage, type Region } from '../dump/bytes.ts';
import { type Encoding, readEncoding, runSequence } from '../dump/line-table.ts';

const [PATH, FOLDER] = [1, 2];
const [TEXT, NUMBER, DIGEST, SHARED_TEXT] = [0x08, 0x0f, 0x1e, 0x1f];
const LONGEST_HEADER = 2 ** 20;
const LONGEST_PATH = 4096;

/** A folder or a file. It has a value for each kind of content, which is read only when it is asked for. */
type Row = Map<number, () => string | number>;

function readTable(cursor: Cursor, texts: Region): Row[] {
  const columns = Array.from({ length: cursor.byte() }, () => [cursor.leb128(), cursor.leb128()] as const);
  const stored = (form: number) => {
    if (form === SHARED_TEXT) return cursor.fixed(4);
    if (form === NUMBER) return cursor.leb128();
    if (form === DIGEST) return cursor.fixed(16);
    if (form === TEXT) return cursor.text();
    throw new Damage('in a form that is not known');
  };
  const valueOf = (form: number) => {
    const value = stored(form);
    return () => (form === SHARED_TEXT ? texts.text(Number(value), LONGEST_PATH) : value);
  };
  return Array.from({ length: cursor.leb128() }, () => new Map(columns.map(([kind, form]) => [kind, valueOf(form)])));
}

/** The cursor is just after the length of the header. `files` has the paths of files 0 and 1. */
function readHeader(cursor: Cursor, texts: Region): Encoding & { files: string[] } {
  const encoding = readEncoding(cursor, 5);

  const pathOf = (row?: Row) => String(row?.get(PATH)?.() ?? '');
  const folders = readTable(cursor, texts);
  const files = readTable(cursor, texts)
    .slice(0, 2)
    .map((row) => path.resolve(pathOf(folders[0]), pathOf(folders[Number(row.get(FOLDER)?.())]), pathOf(row)));
  return { ...encoding, files };
}

/** Those of the addresses that a unit's line program gives to file 1. */
function inFirstFile(encoding: Encoding, program: Buffer, addresses: number[]): number[] {
  const found: number[] = [];
  for (const cursor = new Cursor(program); !cursor.isAtEnd;) {
    const rows: { address: number; file: number }[] = [];
    const end = runSequence(encoding, cursor, (address, file) => rows.push({ address, file }));
    if (!rows[0]?.address) continue; // the linker leaves the functions that it dropped at address 0
    found.push(...addresses.filter((at) => at < end && rows.findLast(({ address }) => address <= at)?.file === 1));
  }
  return found;
}

/**
 * `answers` has the file that addr2line gave for each address. The result has the right file for the addresses that it
 * misread. The regions are .debug_line and .debug_line_str.
 */
export function correctedFiles(lines: Region, texts: Region, answers: Map<number, string>): Map<number, string> {
  const corrected = new Map<number, string>();
  for (let at = 0, end; at < lines.size; at = end) {
    const head = lines.read(at, 12);
    end = at + 4 + head.readUInt32LE();
    if (head.readUInt16LE(4) !== 5) continue;
    const headerSize = head.readUInt32LE(8);
    const header = readHeader(new Cursor(lines.read(at + 12, Math.min(headerSize, LONGEST_HEADER))), texts);
    const [zeroth = '', first = zeroth] = header.files;
    const doubtful = [...answers].filter(([, file]) => path.basename(file) === path.basename(zeroth));
    const start = at + 12 + headerSize;
    if (first === zeroth || doubtful.length === 0 || start > end) continue;
    const addresses = doubtful.map(([address]) => address);
    for (const address of inFirstFile(header, lines.read(start, end - start), addresses)) corrected.set(address, first);
  }
  return corrected;
}
