// The memory and race checks with clang++, whose instrumentation differs from that of g++.
import { CLANG, needProgram } from '@cuguard/tools/testing';
import { describe, expect, test } from 'vitest';
import { PROGRAMS, buildChecked, casesOf, expectFinding, runCase } from './checks.ts';
import { SILENT, once } from './support.ts';

describe.for(PROGRAMS)('%s.cu under --check %s', ([name, check]) => {
  const program = once(() => buildChecked(name, '--check', check, '-ccbin', CLANG));

  // clang++ does not check the alignment of a structure that is copied whole.
  test.for(casesOf(name).filter((each) => each !== 'misaligned'))('%s', async (each, context) => {
    needProgram(context, CLANG);
    await expectFinding(await program(), name, each);
  });
});

test('--check memory finds a bad index of a local array, and on the host, in a file that uses volatile', async (context) => {
  needProgram(context, CLANG);
  const program = await buildChecked('differences', '--check', 'memory', '-ccbin', CLANG);
  for (const [each, line] of [
    ['local', '{own}'],
    ['host-array', '{host_array}'],
  ]) {
    const output = expect.stringContaining(`an index is outside its array\n  at        ${line}`);
    expect(await runCase(program, each, 'wrong')).toEqual({ exit: 1, output });
    expect(await runCase(program, each, 'right')).toEqual(SILENT);
  }
});

test('--check memory tells the host from the device', async (context) => {
  needProgram(context, CLANG);
  const program = await buildChecked('two_sides', '--check', 'memory', '-ccbin', CLANG);
  for (const each of casesOf('two_sides')) await expectFinding(program, 'two_sides', each);
});
