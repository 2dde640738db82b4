import { readFileSync } from 'node:fs';
import path from 'node:path';
import { ToolError, findProgram } from '@cuguard/core';
import type { RunReport } from '@cuguard/postmortem';
import type { RunFolder } from './folder.ts';

const NAME = 'compute-sanitizer';

/** compute-sanitizer exits 0 if the command fails before it uses CUDA, or cannot be started. So shells note its fate. */
const NOTE_START = 'echo "$$ started 0" >>"$0"; exec "$@"';
const NOTE_END = `/bin/sh -c '${NOTE_START}' "$0" "$@"; set -- $?; echo "$$ ended $1" >>"$0"; exit $1`;

export function sanitized(command: string[], tool: string, folder: RunFolder): string[] {
  const toolkits = [process.env.CUDA_PATH, '/usr/local/cuda'].flatMap((root) =>
    root ? path.join(root, 'bin', NAME) : [],
  );
  const program = [NAME, ...toolkits].map(findProgram).find(Boolean);
  if (!program) throw new ToolError(`--sanitize needs ${NAME}, which comes with the CUDA toolkit, on PATH`);
  const options = {
    tool,
    ...(tool === 'memcheck' && { padding: '256' }), // or an overrun into the next buffer is a valid access
    'error-exitcode': '1',
    'target-processes': 'all',
    'require-cuda-init': 'no',
    'log-file': folder.file('sanitizer', '%p'), // standard output is the command's
  };
  const flags = Object.entries(options).flatMap(([name, value]) => [`--${name}`, value]);
  return [program, ...flags, '/bin/sh', '-c', NOTE_END, folder.journalFile, ...command];
}

/** The command's own process, while that runs. */
export function sanitizedPid(folder: RunFolder): number | undefined {
  return folder.firstEntry('ended') ? undefined : folder.firstEntry('started')?.pid;
}

/** As a shell gives it. Undefined if the command did not run to its end. */
export const sanitizedExitCode = (folder: RunFolder) => folder.firstEntry('ended')?.number;

export function readSanitizer(tool: string, folder: RunFolder): RunReport['sanitizer'] {
  const log = folder
    .pidsWith('sanitizer')
    .map((pid) => readFileSync(folder.file('sanitizer', pid), 'utf8'))
    .join('');
  const summaries = log.matchAll(/^=+ (?:ERROR SUMMARY: |RACECHECK SUMMARY: .*\()(\d+) errors?(?:$|,)/gm);
  return { tool, errors: [...summaries].reduce((sum, [, errors]) => sum + Number(errors), 0), log };
}
