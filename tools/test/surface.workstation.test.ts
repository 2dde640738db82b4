import { CLANG, needProgram } from '@cuguard/tools/testing';
import { expect, test } from 'vitest';
import { listedSurface, presentSurface } from '../src/surface/listing.ts';

test('every public name that was released is still there, and every new one is listed', async (context) => {
  needProgram(context, CLANG);
  for (const [name, present] of await presentSurface()) {
    const listed = listedSurface(name);
    const without = (lines, others) => lines.filter((line) => !others.includes(line));
    expect(listed.length).toBeGreaterThan(50);
    expect.soft(without(listed, present), `${name}: these would break programs that use them`).toEqual([]);
    expect
      .soft(without(present, listed), `${name}: if these are to stay for good, run \`npm run surface\``)
      .toEqual([]);
  }
});
