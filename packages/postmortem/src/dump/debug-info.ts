// The source lines of an instruction, from a module built with -lineinfo or -G.
import type { Region } from './bytes.ts';
import type { Elf } from './elf.ts';
import { type InlinedCall, readInlinedCalls } from './inlining.ts';
import { LineTable, type SourceFile } from './line-table.ts';

const DATA = 1;

/** Names are still mangled. */
export interface RawFrame {
  symbol: string;
  isInlined: boolean;
  file?: SourceFile;
  line?: number;
}

export interface DebugInfo {
  lines?: LineTable | undefined;
  names?: Region | undefined;
  calls: InlinedCall[];
}

export function debugInfoOf(module: Elf): DebugInfo {
  const [lines, names, info, abbreviations] = ['line', 'str', 'info', 'abbrev'].map((name) =>
    module.named(`.debug_${name}`, DATA),
  );
  const calls = info && abbreviations ? readInlinedCalls(info.read(), abbreviations.read()) : [];
  return { lines: lines && new LineTable(lines.read()), names, calls };
}

/** Innermost first, and ending with the function `outer`. Empty if the instruction has no line. */
export function inlinedFrames({ lines, names, calls }: DebugInfo, pc: number, outer: string): RawFrame[] {
  const places = lines?.placesOf(pc) ?? [];
  const symbols = places.flatMap(({ name }) => (name === undefined ? [] : (names?.text(name) ?? '')));
  const around = places.length === 1 ? calls.filter(({ from, to }) => from <= pc && pc < to) : [];
  for (const { symbol, file, line } of around.reverse()) {
    symbols.push(symbol);
    places.push({ file: lines?.fileAt(pc, file), line, name: undefined });
  }
  return places.map(({ file, line }, depth) => ({
    symbol: symbols[depth] ?? outer,
    isInlined: depth < symbols.length,
    ...(file && Number.isSafeInteger(line) && line > 0 && { file, line }),
  }));
}
