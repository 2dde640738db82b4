// The command's environment: cuguard's own as it was given, with a few variables set.
import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { ToolError } from '@cuguard/core';
import type { FenceMode } from '@cuguard/postmortem';
import { compileStarter } from '@cuguard/preload';
import type { RunFolder } from './folder.ts';
import { ownEnvironment } from './proc.ts';

/** Each entry is NAME=VALUE, with one character for each of its bytes. */
export type Environment = string[];

const FOLDER_VARIABLE = 'CUGUARD_RUN_FOLDER';
const FENCE_VARIABLE = 'CUGUARD_RUN_FENCE';

/** The line in the environment of each of a run's processes. */
export const markerOf = (folder: RunFolder) => `${FOLDER_VARIABLE}=${folder.path}`;

/** Without skip_abort, with which later calls succeed as if nothing had happened. */
const LIGHT_DUMP = [
  'skip_nonrelocated_elf_images',
  'skip_global_memory',
  'skip_shared_memory',
  'skip_local_memory',
  'skip_constbank_memory',
];

const bytesOf = (text: string) => Buffer.from(text).toString('latin1');
const textOf = (bytes: string) => Buffer.from(bytes, 'latin1').toString();

/** Sets a variable. For a list, `value` goes after what is there. */
function withVariable(entries: Environment, name: string, value: string, isList = false): Environment {
  const isIt = (entry: string) => entry.startsWith(`${name}=`);
  const earlier = isList && entries.find(isIt)?.slice(name.length + 1);
  return [...entries.filter((entry) => !isIt(entry)), `${name}=${earlier ? `${earlier}:` : ''}${bytesOf(value)}`];
}

/** The user's own, less any settings for dumps and an outer run's fence. It marks the processes as this run's. */
export function plainEnvironment(folder: RunFolder): Environment {
  const kept = ownEnvironment().filter(
    (entry) => !/^CUDA_\w*COREDUMP/.test(entry) && !entry.startsWith(`${FENCE_VARIABLE}=`),
  );
  return withVariable(kept, FOLDER_VARIABLE, folder.path);
}

export function armedEnvironment(folder: RunFolder, library: string | undefined): Environment {
  const entries = Object.entries({
    CUDA_ENABLE_COREDUMP_ON_EXCEPTION: '1',
    CUDA_COREDUMP_GENERATION_FLAGS: LIGHT_DUMP.join(','),
    // Drivers before 555 (CUDA 12.5) do not know those flags, and would dump all memory. Those from 580 on ignore this.
    CUDA_ENABLE_LIGHTWEIGHT_COREDUMP: '1',
    CUDA_COREDUMP_FILE: folder.file('dump', '%p'),
    // Even without a time limit, the pipes show which processes have used CUDA.
    CUDA_ENABLE_USER_TRIGGERED_COREDUMP: '1',
    CUDA_COREDUMP_PIPE: folder.file('pipe', '%p'),
  }).reduce((all, [name, value]) => withVariable(all, name, value), plainEnvironment(folder));
  if (!library) return entries;
  // AddressSanitizer would refuse to start after any other library.
  const allowed = withVariable(entries, 'ASAN_OPTIONS', 'verify_asan_link_order=0', true);
  return withVariable(allowed, 'LD_PRELOAD', library, true);
}

/** With CUGUARD_FENCE, cuguard's buffers would map their own pages, and the run would know nothing of them. */
export function fencedEnvironment(entries: Environment, mode: FenceMode): Environment {
  const kept = entries.filter((entry) => !entry.startsWith('CUGUARD_FENCE='));
  return withVariable(kept, FENCE_VARIABLE, mode);
}

/** What Node has to start, for the command to get exactly these entries. */
export function withEnvironment(
  command: string[],
  entries: Environment,
  folder: RunFolder,
): { command: string[]; env: NodeJS.ProcessEnv } {
  const env = Object.fromEntries(entries.map((entry) => textOf(entry).split(/=(.*)/s, 2) as [string, string]));
  const passed = Object.entries(env).map((pair) => bytesOf(pair.join('=')));
  const altered = entries.find((entry, index) => entry !== passed[index]);
  if (altered === undefined) return { command, env };

  const [starter, file] = ['starter', 'environment'].map((name) => path.join(folder.path, name)) as [string, string];
  try {
    compileStarter(starter);
  } catch (error) {
    if (!(error instanceof ToolError)) throw error;
    const name = JSON.stringify(textOf(altered).replace(/=.*/s, ''));
    throw new ToolError(`the variable ${name} can be passed on only by a small program, but ${error.message}`);
  }
  writeFileSync(file, entries.map((entry) => `${entry}\0`).join(''), { encoding: 'latin1', mode: 0o600 });
  return { command: [starter, file, ...command], env: {} };
}
