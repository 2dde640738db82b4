// What the readers of all build systems share.
import { lstatSync } from 'node:fs';
import path from 'node:path';
import { type Edit, type Insertion, isWritable, lineEndOf, oldFlagsIn } from '@cuguard/core';
import type { Project } from '../../find-project.ts';

export type BuildFile = Omit<Edit, 'insertions'>;

export interface Advice {
  file?: string;
  line?: number;
  message: string;
  /** Lines to copy. */
  code?: string[];
}

export interface BuildChange {
  edits: Edit[];
  /** What the user must do for the headers to work. */
  steps: Advice[];
  /** What the user may want to know about the edits. */
  notes: Advice[];
}

export interface Repository extends Project {
  /** All but those that git ignores, and those of other people's code. */
  files: string[];
  buildFiles: BuildFile[];
  /** The C, C++ and CUDA files that use CUDA. */
  cudaSources: string[];
  hasCudaBelow: (folder: string) => boolean;
}

/** What a build links that says it calls CUDA, as it follows -l. */
export const CUDA_LIBRARY = String.raw`(?:cuda|cublas|cublasLt|cufft|curand|cusolver|cusparse|cudnn|nccl|nvrtc|nvjpeg|nvidia-ml)`;

export function adviceAt({ file, source }: BuildFile, offset: number, message: string, code: string[] = []): Advice {
  return { file, line: source.text.slice(0, offset).split('\n').length, message, code };
}

/** A path in the project, as a build file must write it. */
export function seenFrom({ file }: BuildFile, { root }: Project, ...parts: string[]): string {
  return path.relative(path.dirname(file), path.join(root, ...parts)) || '.';
}

/** Completes "it is not edited, because ...". Undefined if it can be. */
export function whyNotEditable({ file, source }: BuildFile): string | undefined {
  if (lstatSync(file).isSymbolicLink()) return 'it is a link, so other folders may share it';
  if (source.encoding.startsWith('utf16')) return 'it is in UTF-16';
  return isWritable(file) ? undefined : 'it is read-only';
}

/** The offset after the end of the line that `offset` is in. */
export function nextLine(text: string, offset: number): number {
  return text.indexOf('\n', offset) + 1 || text.length;
}

/** Adds whole lines at the start of a line or the end of the file, with the file's own line ends. */
export function linesAt({ source: { text, encoding } }: BuildFile, at: number, lines: string[]): Insertion {
  const lineEnd = lineEndOf(text);
  const isMidLine = /[^\n\uFEFF]/.test(text.charAt(at - 1));
  const added = (isMidLine ? lineEnd : '') + lines.map((line) => line + lineEnd).join('');
  // A path keeps the bytes that it has on the disk.
  return { at, text: encoding === 'latin1' ? Buffer.from(added).toString('latin1') : added };
}

/** A step for each flag that asks for less than C++17. `code` has no comments, and starts at `start` in the file. */
export function oldStandards(buildFile: BuildFile, code: string, start = 0, settings = ''): Advice[] {
  return oldFlagsIn(code, settings).map(({ index, advice }) => adviceAt(buildFile, start + index, `${advice}.`));
}

/** Undefined if there are none, which means that the repository does not use this build system. */
export function combine(changes: BuildChange[]): BuildChange | undefined {
  if (changes.length === 0) return undefined;
  return {
    edits: changes.flatMap(({ edits }) => edits),
    steps: changes.flatMap(({ steps }) => steps),
    notes: changes.flatMap(({ notes }) => notes),
  };
}
