import { ExitCode } from './exit-code.ts';

let isWatched = false;

/** Makes lost output fail the command with its cause, unless the reader, such as head, has only had enough. */
export function watchOutput(): void {
  if (isWatched) return;
  isWatched = true;
  let failure: Error | undefined;
  process.stdout.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code !== 'EPIPE') failure ??= error;
  });
  // Not before then, when the command's own exit code would replace this one.
  process.once('exit', () => {
    if (!failure) return;
    console.error(`cuguard: cannot write to standard output: ${failure.message}`);
    process.exitCode = ExitCode.badInput;
  });
}
