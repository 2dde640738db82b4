// Compiles the library in templates/shim on first use, and keeps it.
import { spawnSync } from 'node:child_process';
import { createHash, randomUUID } from 'node:crypto';
import { copyFileSync, existsSync, mkdirSync, readFileSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import {
  ToolError,
  asCuguardError,
  cacheFolder,
  captureOutput,
  findProgram,
  listFiles,
  templatePath,
} from '@cuguard/core';
import type { RunFolder } from './folder.ts';

/** The hook on dlsym needs its tail call, so -O2 is not optional. */
const FLAGS = '-std=gnu11 -D_GNU_SOURCE -O2 -shared -fPIC -fvisibility=hidden -Wl,-Bsymbolic'.split(' ');

const filesIn = (folder: string) => listFiles(templatePath(folder)).map((file) => templatePath(folder, file));

function cachedPath(): string {
  const hash = createHash('sha256').update(FLAGS.join(' '));
  for (const file of [...filesIn('shim'), ...filesIn('runtime/detail/c'), templatePath('runtime/detail/os/process.h')])
    hash.update(readFileSync(file));
  return cacheFolder('shim', `${process.arch}-${hash.digest('hex').slice(0, 16)}.so`);
}

export function compileShim(output: string, moreFlags: string[] = []): void {
  const program = ['cc', 'gcc', 'clang', process.env.CC ?? ''].map(findProgram).find(Boolean);
  if (!program) throw new ToolError('there is no C compiler on PATH to build it with. Install gcc or clang.');
  const sources = filesIn('shim').filter((file) => file.endsWith('.c'));
  captureOutput({ program, args: [...FLAGS, ...moreFlags, ...sources, '-o', output, '-ldl', '-pthread'] }, 'build it');
}

/** What the loader says against it: its disk may not allow programs, or another machine may have built it. */
function whyNotLoaded(library: string): string {
  return spawnSync('/bin/sh', ['-c', ':'], { env: { LD_PRELOAD: library }, encoding: 'utf8' }).stderr.trim();
}

function store(built: string, cached: string): void {
  const temporary = `${cached}.${randomUUID()}`; // the ranks of a job all come here at once
  try {
    mkdirSync(path.dirname(cached), { recursive: true });
    copyFileSync(built, temporary);
    renameSync(temporary, cached);
  } catch (error) {
    if (!asCuguardError(error)) throw error;
    if (existsSync(temporary)) rmSync(temporary);
  }
}

/** The path to preload. Fails with a ToolError that completes "the library is missing, because ...". */
export function prepareShim(folder: RunFolder): string {
  const cached = cachedPath();
  const name = /[: ]/.test(cached) ? path.join(folder.path, 'cached.so') : cached;
  if (name !== cached) symlinkSync(cached, name);
  if (existsSync(cached) && !whyNotLoaded(name)) return name;

  const built = path.join(folder.path, 'shim.so');
  compileShim(built);
  store(built, cached);
  if (!whyNotLoaded(name)) return name;
  const refusal = whyNotLoaded(built);
  if (refusal) throw new ToolError(`it does not load: ${refusal}`);
  return built;
}
