// Reads a list of architectures, and says what it gives a GPU to run.
import type { ArchitectureSetting } from '../facts.ts';

export interface Target {
  architecture: number;
  /** `a` is for that architecture alone, and `f` for its family. */
  suffix: string;
  hasBinary: boolean;
  hasPtx: boolean;
}

export type Coverage = 'binary' | 'ptx' | 'none';

/** 10.1, later renamed 11.0, is a family of its own. */
const LONE_ARCHITECTURE = 101;

function cmakeTarget(entry: string): Target | undefined {
  const [, number, suffix = '', only] = /^(\d{2,3})([af]?)(?:-(real|virtual))?$/.exec(entry) ?? [];
  if (!number) return undefined;
  return { architecture: Number(number), suffix, hasBinary: only !== 'virtual', hasPtx: only !== 'real' };
}

function torchTarget(entry: string): Target | undefined {
  const [, number, suffix = '', ptx] = /^(\d{1,2}\.\d)([af]?)(\+PTX)?$/.exec(entry) ?? [];
  if (!number) return undefined;
  return { architecture: Number(number.replace('.', '')), suffix, hasBinary: true, hasPtx: ptx !== undefined };
}

function entriesOf({ kind, value }: ArchitectureSetting) {
  const entries = value.split(kind === 'torch' ? /[;\s]/ : ';').filter(Boolean);
  return entries.map((text) => ({ text, target: kind === 'torch' ? torchTarget(text) : cmakeTarget(text) }));
}

/** The first entry that is meant as a number and is not one. In a project's own code, it may be a variable. */
export function misspeltIn(setting: ArchitectureSetting): string | undefined {
  if (setting.kind === 'project') return undefined;
  return entriesOf(setting).find(({ text, target }) => !target && /\d/.test(text))?.text;
}

/** Undefined unless every entry is a number: `native`, `all`, a variable or a name such as Ampere is not. */
export function targetsOf(setting: ArchitectureSetting): Target[] | undefined {
  const targets = entriesOf(setting).map(({ target }) => target);
  return targets.length > 0 && targets.every((target) => target !== undefined) ? targets : undefined;
}

/** Machine code runs on later GPUs of the same major version. */
export function binaryRuns(architecture: number, gpu: number): boolean {
  return architecture <= gpu && Math.floor(architecture / 10) === Math.floor(gpu / 10);
}

function suits({ architecture, suffix }: Target, gpu: number, asPtx: boolean): boolean {
  if (architecture === gpu) return true;
  if (architecture > gpu || suffix === 'a') return false;
  if (suffix === 'f') return binaryRuns(architecture, gpu) && ![architecture, gpu].includes(LONE_ARCHITECTURE);
  return asPtx || binaryRuns(architecture, gpu);
}

export function coverageOf(targets: Target[], gpu: number): Coverage {
  if (targets.some((target) => target.hasBinary && suits(target, gpu, false))) return 'binary';
  return targets.some((target) => target.hasPtx && suits(target, gpu, true)) ? 'ptx' : 'none';
}
