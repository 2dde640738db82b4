// Translates CUDA to C++ for the CPU backend. It works on the preprocessor's output, so headers and macros need no care.
import { readFileSync, statSync } from 'node:fs';
import type { Span } from '@cuguard/cuda-source';
import { translateAssembly } from './assembly.ts';
import { translateChevrons } from './chevrons.ts';
import { markedFunctions } from './functions.ts';
import { exposeHostUses } from './host-uses.ts';
import { translateKernels } from './kernels.ts';
import { mergePasses } from './merge.ts';
import { translateShared } from './shared.ts';
import { Source, only } from './source.ts';
import { EXECUTION_SPACES } from './syntax.ts';
import { translateVariables } from './variables.ts';
import { usesVolatileInDeviceCode } from './volatile.ts';

/** Runs the host compiler's -E with translated.h included first. It returns latin1 text with line markers. */
export type Preprocess = (extraFlags: string[]) => Promise<string>;

export interface Translation {
  /** Preprocessed C++, as latin1 text. */
  text: string;
  /** Whether the device code mentions `volatile`, and so may count on a warp's lanes being in step. */
  needsLockStep: boolean;
}

const NVCC_PRAGMA = /^#\s*pragma\s+(?:unroll|nounroll|nv_\w+|hd_warning_disable|diag_\w+)\b/;

function nvccPragmas({ pragmas, text }: Source): Span[] {
  return pragmas.filter(({ from, to }) => NVCC_PRAGMA.test(text.slice(from, to)));
}

function eraseMarkers(source: Source): void {
  for (const index of source.find(...EXECUTION_SPACES)) source.erase(only(index));
  for (const from of source.find('__launch_bounds__')) source.erase({ from, to: source.tokens.skip(from + 1) });
}

function mentionsArchitecture(path: Buffer): boolean {
  // A pipe cannot be read again, so it may have mentioned anything.
  return !statSync(path, { throwIfNoEntry: false })?.isFile() || readFileSync(path).includes('__CUDA_ARCH__');
}

/** nvcc always preprocesses a file twice. Most files come out the same, and are spared the second pass here. */
async function readBothSides(preprocess: Preprocess): Promise<Source> {
  const host = new Source(await preprocess([]));
  if (!host.paths.some(mentionsArchitecture)) return host;
  const deviceText = await preprocess(['-DCUDA_ON_CPU_DEVICE_PASS']);
  return host.hasSameProgramAs(deviceText) ? host : new Source(mergePasses(host.text, deviceText));
}

export async function translate(preprocess: Preprocess, { checksMemory = false } = {}): Promise<Translation> {
  const source = await readBothSides(preprocess);
  const functions = markedFunctions(source);
  eraseMarkers(source);
  translateKernels(source, functions);
  translateAssembly(source, functions);
  translateShared(source, functions);
  source.erase({ from: 0, to: source.program.from });
  const variables = translateVariables(source, functions, checksMemory);
  if (checksMemory) exposeHostUses(source, functions, variables);
  translateChevrons(source);
  return { text: source.render(nvccPragmas(source)), needsLockStep: usesVolatileInDeviceCode(source, functions) };
}
