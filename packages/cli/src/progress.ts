const MILLISECONDS_BETWEEN_UPDATES = 100;

/** Runs long work with a counter on standard error, if that is a terminal, and clears the line afterwards. */
export function withProgress<Result>(
  work: (onProgress: (stage: string, done: number, total: number) => void) => Result,
): Result {
  const isShown = process.stderr.isTTY && process.env.TERM !== 'dumb';
  const show = (text: string) => isShown && process.stderr.write(`\r\x1b[K${text}`);
  let last = -Infinity;
  try {
    return work((stage, done, total) => {
      if (performance.now() - last < MILLISECONDS_BETWEEN_UPDATES) return;
      last = performance.now();
      show(`${stage} file ${done + 1} of ${total}`);
    });
  } finally {
    show('');
  }
}
