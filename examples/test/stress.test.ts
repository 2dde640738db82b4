// Runs that are too long to make twice, so CTest has only their short forms.
import { needGpu, run } from '@cuguard/tools/testing';
import { describe, expect, test } from 'vitest';
import { programOf } from './programs.ts';

describe.for(['off', 'marks'])('with CUGUARD_TRACE=%s', (trace) => {
  const env = { CUGUARD_TRACE: trace };

  test('a fault planted for each of 100 seeds is listed, and nothing innocent is confirmed', (context) => {
    needGpu(context);
    const result = run(programOf('stress', 'planted'), ['hundred'], { env });
    expect(result).toMatchObject({ exit: 0, stdout: '100 of 100 right\nfinished\n' });
    expect(result.stderr).toMatch(/^(.* Assertion `cuguard: out-of-bounds access: index 1, size 1` failed\.\n)+$/);
  });

  test('eight threads capture and replay for 30 s, with no report and no race', (context) => {
    needGpu(context, 'shared');
    expect(run(programOf('stress', 'replays'), ['long'], { env })).toMatchObject({ exit: 0, output: 'finished\n' });
  });
});
