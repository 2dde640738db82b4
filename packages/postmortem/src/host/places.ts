// Turns the stacks that the preloaded library saved into places in the user's source.
import { existsSync, statSync } from 'node:fs';
import path from 'node:path';
import { isGenerated } from '@cuguard/core';
import { namesOf, stemOf } from '../dump/names.ts';
import { sourceLine } from '../dump/source-line.ts';
import type { HostFrame, Place } from './format.ts';
import { isOwnModule, isOwnNative, isOwnPython } from './own-code.ts';
import { type Symbolised, mayBeOptimised, symbolise } from './symbols.ts';

interface NativeFrame {
  module: string;
  modified: number;
  offset: number;
}
interface PythonFrame {
  file: string;
  function: string;
  line: number;
  /** The current folder, if the file's name is relative. */
  folder: string | null;
  /** When the frame was first seen, in seconds. */
  modified: number;
}
export type SavedFrame = NativeFrame | PythonFrame;

export interface SavedCall {
  frames: SavedFrame[];
  /** For a thread that runs no Python: the latest launch of one that does. */
  cause: SavedFrame[];
  /** The symbol of the kernel that it launched. */
  kernel: string | null;
}

const isNative = (frame: SavedFrame) => 'module' in frame;

/** A plug-in may be rebuilt and loaded again. */
const versionOf = ({ module, modified }: NativeFrame) => `${modified} ${module}`;

/** A name such as <string> is no file's. */
function pythonFrame({ file: name, function: called, line, folder }: PythonFrame): HostFrame {
  const file = folder !== null && existsSync(path.join(folder, name)) ? path.join(folder, name) : name;
  return { function: called, file, line: line > 0 ? line : null, module: null, own: isOwnPython(file) };
}

/** Null if the file has changed since it was compiled or run. */
function sourceOf({ file, line }: HostFrame, saved: SavedFrame[]): string | null {
  if (file === null || line === null || !existsSync(file)) return null;
  const since = Math.max(...saved.map(({ modified }) => modified));
  return statSync(file).mtimeMs < 1000 * (since + 1) ? sourceLine({ path: file, size: 0 }, line) : null;
}

/** Without a line, the user's function will do. Without that, the first Python frame is better than nothing. */
function leadOf(stack: HostFrame[]): HostFrame | undefined {
  const own = stack.filter((frame) => frame.own);
  return (
    own.find(({ line }) => line !== null) ?? own.find((frame) => frame.function) ?? stack.find(({ module }) => !module)
  );
}

export class Places {
  private readonly symbols = new Map<string, Map<number, Symbolised[]>>();
  private readonly nameOf: (symbol: string) => string;
  private readonly optimised = new Set<string>();
  private readonly generated = new Map<string, boolean>();

  /** It takes all the calls at once, so that each module is read once. Libraries are not read: they can be huge. */
  constructor(calls: SavedCall[]) {
    const frames = calls.flatMap((call) => [...call.frames, ...call.cause]).filter(isNative);
    for (const [version, { module, modified }] of new Map(frames.map((frame) => [versionOf(frame), frame]))) {
      if (!isOwnModule(module)) continue;
      const offsets = new Set(frames.filter((frame) => versionOf(frame) === version).map(({ offset }) => offset));
      const symbols = symbolise(module, modified, [...offsets]);
      const hasLines = [...symbols.values()].flat().some(({ line }) => line !== null);
      this.symbols.set(version, symbols);
      if (hasLines && mayBeOptimised(module)) this.optimised.add(module);
    }
    const found = [...this.symbols.values()].flatMap((byOffset) => [...byOffset.values()].flat());
    this.nameOf = namesOf([...found.map(({ symbol }) => symbol ?? ''), ...calls.map(({ kernel }) => kernel ?? '')]);
  }

  kernelName(symbol: string): string {
    return this.nameOf(symbol);
  }

  private isCuguards(file: string): boolean {
    const head = () => [1, 2].map((line) => sourceLine({ path: file, size: 0 }, line)).join('\n');
    if (!this.generated.has(file)) this.generated.set(file, isGenerated(head()));
    return this.generated.get(file) === true;
  }

  /** nvcc gives each kernel a host function of the same name, on the kernel's own line, which calls the runtime. */
  private standsForKernel(symbol: string, kernel: string): boolean {
    const isExternal = symbol.startsWith('_Z') && !/^_ZL|_GLOBAL__N|_INTERNAL_|^_ZN.*\DL\d/.test(symbol);
    return isExternal ? symbol === kernel : stemOf(this.nameOf(symbol)) === stemOf(this.nameOf(kernel));
  }

  private stackOf(saved: SavedFrame[], kernel: string | null): HostFrame[] {
    const stack: HostFrame[] = [];
    let standIn = kernel;
    for (const frame of saved) {
      if (!isNative(frame)) {
        stack.push(pythonFrame(frame));
        continue;
      }
      const { module, offset } = frame;
      const found = this.symbols.get(versionOf(frame))?.get(offset) ?? [];
      if (found.length === 0 && stack.at(-1)?.module !== module)
        stack.push({ function: null, file: null, line: null, module, own: isOwnModule(module) });
      for (const { symbol, file, line } of found) {
        const name = symbol && this.nameOf(symbol);
        let own = isOwnNative(name, file) && !(file && this.isCuguards(file));
        if (own && symbol && standIn !== null) {
          own = !this.standsForKernel(symbol, standIn);
          standIn = null;
        }
        stack.push({ function: name, file: file && path.normalize(file), line, module, own });
      }
    }
    return stack;
  }

  placeOf({ frames, cause, kernel }: SavedCall): Place {
    const stack = this.stackOf(frames, kernel);
    const inferred = cause.length > 0 && !stack.some(({ own, line }) => own && line !== null);
    if (inferred) stack.push(...cause.flatMap((frame) => (isNative(frame) ? [] : pythonFrame(frame))));
    const lead = leadOf(stack);
    if (!lead) return { file: null, line: null, function: null, source: null, inferred, optimised: false, stack };
    const optimised = stack
      .slice(0, stack.indexOf(lead) + 1)
      .some(({ module }) => module && this.optimised.has(module));
    const ofLead = [...frames, ...cause].filter((frame) => (isNative(frame) ? frame.module : null) === lead.module);
    const { file, line, function: name } = lead;
    return { file, line, function: name, source: sourceOf(lead, ofLead), inferred, optimised, stack };
  }
}
