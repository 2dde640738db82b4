// GNU addr2line, up to 2.42 at least, misreads DWARF 5. Where a function's lines do not name their file, it gives the
// unit's file 0, although that stands for file 1. For nvcc, file 0 is a temporary one that it has deleted.
import path from 'node:path';
import { Cursor, Damage, type Region } from '../dump/bytes.ts';

const [PATH, FOLDER] = [1, 2];
const [TEXT, NUMBER, DIGEST, SHARED_TEXT] = [0x08, 0x0f, 0x1e, 0x1f];
const LONGEST_HEADER = 2 ** 20;

export const isNvccTemporary = (file: string) => /\/tmpxft_[^/]*\.cudafe1\.cpp$/.test(file);

/** A table of folders or files, in which each row has a value for each kind of content. */
function readTable(cursor: Cursor, texts: Region): Map<number, string | number>[] {
  const columns = Array.from({ length: cursor.byte() }, () => [cursor.leb128(), cursor.leb128()] as const);
  const valueOf = (form: number) => {
    if (form === SHARED_TEXT) return texts.text(cursor.fixed(4));
    if (form === NUMBER) return cursor.leb128();
    if (form === DIGEST) return cursor.fixed(16);
    if (form === TEXT) return cursor.text();
    throw new Damage('in a form that is not known');
  };
  return Array.from({ length: cursor.leb128() }, () => new Map(columns.map(([kind, form]) => [kind, valueOf(form)])));
}

/** The path of each unit's file 1, by the base name of its file 0. The regions are .debug_line and .debug_line_str. */
export function firstFilesOf(lines: Region, texts: Region): Map<string, string> {
  const found = new Map<string, string>();
  for (let at = 0; at < lines.size; at += 4 + lines.read(at, 4).readUInt32LE()) {
    const head = lines.read(at, 12);
    if (head.readUInt16LE(4) !== 5) continue;
    const cursor = new Cursor(lines.read(at + 12, Math.min(head.readUInt32LE(8), LONGEST_HEADER)), 5);
    const opcodeCount = cursor.byte() - 1;
    cursor.at += opcodeCount;
    const folders = readTable(cursor, texts).map((row) => String(row.get(PATH)));
    const [zeroth, first] = readTable(cursor, texts).map((row) =>
      path.resolve(folders[0] ?? '', folders[Number(row.get(FOLDER))] ?? '', String(row.get(PATH))),
    );
    if (zeroth && first) found.set(path.basename(zeroth), first);
  }
  return found;
}
