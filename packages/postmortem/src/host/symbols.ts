// Asks addr2line for the functions and lines at addresses in the host's code.
import { spawnSync } from 'node:child_process';
import { closeSync, fstatSync, openSync, statSync } from 'node:fs';
import { Damage, Region } from '../dump/bytes.ts';
import { Elf } from '../dump/elf.ts';
import { correctedFiles } from './first-files.ts';

/** LLVM's is much quicker on large files, and reads more kinds of debug information. */
const PROGRAMS = ['llvm-addr2line', 'addr2line'];
const SECONDS_FOR_A_FILE = 60;
const PROGRAM_BITS = 1;
const NVCC_TEMPORARY = /\/tmpxft_[^/]*\.cudafe1\.cpp$/;

export interface Symbolised {
  /** Mangled, or as the debug information has it. */
  symbol: string | null;
  file: string | null;
  line: number | null;
}

function outputFor(module: string, offsets: number[]): string {
  // Each address is asked for twice, and the second answer is used. In its first, GNU's gives an inlined function that
  // has no mangled name the name of the function around it.
  const input = offsets.map((offset) => `0x${offset.toString(16)}\n`.repeat(2)).join('');
  const env = { ...process.env, DEBUGINFOD_URLS: '' }; // or it may download debug information
  for (const program of PROGRAMS) {
    const options = { input, env, encoding: 'utf8', timeout: 1000 * SECONDS_FOR_A_FILE, maxBuffer: 2 ** 28 } as const;
    const { status, stdout } = spawnSync(program, ['-a', '-f', '-i', '-e', module], options);
    if (status === 0) return stdout;
  }
  return '';
}

/** `use` is given a function that finds a section of debug information. Undefined if the module cannot be read. */
function withDebugSections<Result>(
  module: string,
  use: (section: (name: string) => Region | undefined) => Result,
): Result | undefined {
  const descriptor = openSync(module, 'r');
  try {
    const elf = new Elf(new Region(descriptor, 0, fstatSync(descriptor).size));
    return use((name) => elf.named(`.debug_${name}`, PROGRAM_BITS));
  } catch (error) {
    if (error instanceof Damage) return undefined;
    throw error;
  } finally {
    closeSync(descriptor);
  }
}

/** Only an innermost frame takes its file from the line table, so only that one can be misread. */
function correctFiles(module: string, answers: Map<number, Symbolised[]>): void {
  const given = new Map([...answers].flatMap(([offset, [frame]]) => (frame?.file ? [[offset, frame.file]] : [])));
  if (given.size === 0) return;
  const corrected = withDebugSections(module, (section) => {
    const [lines, texts] = [section('line'), section('line_str')];
    return lines && texts && correctedFiles(lines, texts, given);
  });
  for (const [offset, [frame]] of answers) {
    if (!frame?.file) continue;
    frame.file = corrected?.get(offset) ?? frame.file;
    if (NVCC_TEMPORARY.test(frame.file)) frame.file = frame.line = null;
  }
}

/**
 * Gives each offset's frames, innermost first: there are several where calls were inlined. A file that has changed
 * since `modified`, in seconds, gives none.
 */
export function symbolise(module: string, modified: number, offsets: number[]): Map<number, Symbolised[]> {
  const now = statSync(module, { throwIfNoEntry: false })?.mtimeMs;
  const output = now !== undefined && Math.floor(now / 1000) === modified ? outputFor(module, offsets) : '';
  // Each address has a line of its own. Then come two lines for each frame: the symbol, and FILE:LINE.
  const answers = output.split(/^(?=0x[\da-f]+$)/m).map((answer) => {
    const frames = [...answer.matchAll(/\n(.*)\n(.*):(\d+|\?).*/g)].map(([, symbol = '', file = '', line]) => {
      const isKnown = Number(line) > 0;
      return {
        symbol: symbol === '??' ? null : symbol,
        file: isKnown ? file : null,
        line: isKnown ? Number(line) : null,
      };
    });
    return [parseInt(answer, 16), frames] as const;
  });
  const byOffset = new Map(answers);
  correctFiles(module, byOffset);
  return byOffset;
}

/**
 * Only optimised code needs lists of the places to which its variables move. Where the debug information is in another
 * file, the module may be optimised too.
 */
export function mayBeOptimised(module: string): boolean {
  const LISTS = ['loc', 'loclists', 'gnu_pubnames'];
  return withDebugSections(module, (section) => !section('line') || LISTS.some(section)) ?? true;
}
