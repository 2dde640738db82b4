// Joins the assertions that a process saved to the places at which its dump has them fail.
import path from 'node:path';
import type { Assertion, Stop } from '../dump/format.ts';

export function withAssertions(stop: Stop, failed: Assertion[]): Stop {
  if (stop.kind !== 'assertion') return stop;
  // The dump has a file's whole path, and an assertion the path that the compiler was given.
  const here = failed.filter(({ file, line }) =>
    stop.frames.some((frame) => frame.line === line && path.basename(frame.file ?? '') === path.basename(file)),
  );
  const assertions = here.length > 0 ? here : failed;
  const [only] = assertions.length === 1 ? assertions : [];
  const [innermost, ...callers] = stop.frames;
  // A kernel that was built without -lineinfo gets its line in this way.
  const frames =
    only && innermost?.file === null ? [{ ...innermost, file: only.file, line: only.line }, ...callers] : stop.frames;
  return { ...stop, frames, assertions };
}
