// The dumps are an H100's, recorded from examples/run/faults.cu. The lines here are those that it had then.
import { copyFileSync, readFileSync, truncateSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { gzipSync } from 'node:zlib';
import { InputError } from '@cuguard/core';
import { cuguard, onlyPrograms, recordedDump, scratch } from '@cuguard/tools/testing';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { readDump } from '../src/dump/read.ts';
import { stopSchema } from '../src/dump/format.ts';
import { ask, textOf } from './support.ts';

const CALLED = ['46 grid::fetch inlined', '49 grid::twice inlined', '51 grid::apart', '58 grid::calling'];
const bytesOf = (name) => readFileSync(recordedDump(name));

function saved(bytes, name = 'dump') {
  const file = path.join(scratch(), name);
  writeFileSync(file, bytes);
  return file;
}

test.for([
  ['wild-load', 'illegal_address', 'wild_load', ['11 wild_load']],
  ['wild-store', 'illegal_address', 'wild_store', ['15 wild_store']],
  ['misaligned', 'misaligned_address', 'misaligned', ['19 misaligned']],
  ['shared-overrun', 'out_of_range_address', 'shared_overrun', ['24 shared_overrun']],
  ['assert', 'assertion', 'asserting', ['28 asserting']],
  ['trap', 'trap', 'trapping', ['32 trapping']],
  ['stack-overflow', 'out_of_range_address', 'recursing', ['37 descend', '38 descend', '41 recursing']],
  ['stuck', 'running', 'spinning', ['64 nanoseconds inlined', '70 spinning']],
  ['called', 'illegal_address', 'grid::calling', CALLED],
  ['debug-called', 'illegal_address', 'grid::calling', CALLED],
  ['no-lines-called', 'illegal_address', 'grid::calling', ['null grid::apart', 'null grid::calling']],
])('%s is a %s in %s', ([name, kind, kernel, frames]) => {
  const { stops, warnings } = readDump(recordedDump(name));
  expect({ stops, warnings }).toMatchObject({ stops: [{ kind, kernel, gpu: 'NVIDIA H100 80GB HBM3' }], warnings: [] });
  expect(stops[0].frames.map((each) => `${each.line} ${each.function}${each.inlined ? ' inlined' : ''}`)).toEqual(
    frames,
  );
});

test.for([
  ['assert', /faults\.cu:28\n {2}thread {4}\(36,0,0\), in block \(1,0,0\)\n.*grid 2, block 64/],
  ['wild-load', /one of \(32,0,0\) to \(63,0,0\), in block \(2,0,0\)/],
  ['wild-store', /block and thread are not known/],
  ['stack-overflow', /in descend, 4 times[^]*cudaLimitStackSize/],
  ['stuck', /kernel spinning was running[^]*and 3 other warps/],
  ['called', /at .*:46, in grid::fetch\n {2}inlined .*\n {2}inlined .*\n {2}called .*:58, in grid::calling/],
  ['no-lines-called', /nvcc -lineinfo/],
])('what is said of %s', async ([name, words]) => {
  expect(await textOf(recordedDump(name))).toMatch(words);
});

test('the command needs no other program, and takes a dump by any name', () => {
  const { exit, stdout } = cuguard(['explain', saved(bytesOf('called'), 'core 12.log')], { env: onlyPrograms() });
  expect({ exit, stdout }).toEqual({
    exit: 0,
    stdout: expect.stringMatching(/kernel grid::calling\n.*:46, in grid::fetch/),
  });
});

test('what no table refers to is not read', () => {
  const file = recordedDump('assert');
  truncateSync(file, 2 ** 33); // sparse, and more than a Buffer holds
  expect(readDump(file).stops).toMatchObject([{ kernel: 'asserting' }]);
});

test('in a folder, a damaged dump does not hide the others', async () => {
  const folder = path.dirname(saved(bytesOf('trap').subarray(0, 5000), 'a.nvcudmp'));
  copyFileSync(recordedDump('assert'), path.join(folder, 'b.nvcudmp'));
  expect(await ask(folder)).toEqual({
    text: expect.stringMatching(/b\.nvcudmp:\n.*kernel asserting/),
    warnings: [expect.stringMatching(/a\.nvcudmp is cut off/)],
  });
});

test.for([
  ['a program', () => process.execPath, /a program or a library, not a GPU core dump/],
  ["a CPU's core", () => saved(bytesOf('trap').fill(62, 18, 19)), /of the CPU/],
  ['a compressed dump', () => saved(gzipSync(bytesOf('trap'))), /gunzip/],
  ['one whose writer was killed', () => saved(bytesOf('trap').fill(0, 40, 48)), /cut off/],
  ['an empty one', () => saved('', 'a.nvcudmp'), /a\.nvcudmp is empty/],
  ['text that is named like one', () => saved('<html>', 'a.nvcudmp'), /not a GPU core dump/],
])('%s is refused', async ([, file, cause]) => {
  const asked = ask(file());
  await expect(asked).rejects.toThrow(InputError);
  await expect(asked).rejects.toThrow(cause);
});

describe.for(['called', 'debug-called', 'stuck'])('a damaged copy of %s', (name) => {
  const whole = bytesOf(name);
  const file = saved('');

  function read(bytes) {
    writeFileSync(file, bytes);
    try {
      return readDump(file);
    } catch (error) {
      expect(error).toBeInstanceOf(InputError);
      return { refusal: error.message };
    }
  }

  test('that is cut off is refused as that, or lacks nothing', () => {
    const intact = read(whole);
    const property = fc.property(fc.integer({ min: 1, max: whole.length - 1 }), (size) => {
      const result = read(whole.subarray(0, size));
      if (result.refusal) expect(result.refusal).toContain('cut off');
      else expect(result).toEqual(intact);
    });
    fc.assert(property, { seed: 1, numRuns: 100 });
  });

  test('is refused, or gives a report of the stored form', () => {
    // Most of a dump is zeros, where damage would go unread.
    const used = [...whole.keys()].filter((at) => whole[at] !== 0);
    const byte = fc.oneof(fc.constantFrom(0, 0x80, 0xff), fc.nat(255));
    const damage = fc.tuple(fc.noBias(fc.nat(used.length - 1)), byte, fc.integer({ min: 1, max: 8 }));
    const outcomes = new Set();
    const property = fc.property(fc.array(damage, { minLength: 1, maxLength: 200, size: 'max' }), (all) => {
      const bytes = Buffer.from(whole);
      for (const [index, value, size] of all) bytes.subarray(used[index], used[index] + size).fill(value);
      const { refusal, stops = [], warnings } = read(bytes);
      for (const stop of stops) stopSchema.parse(stop);
      outcomes.add(refusal ? 'refused' : warnings.length > 0 ? 'partly read' : 'read');
    });
    fc.assert(property, { seed: 1, numRuns: 150 });
    expect([...outcomes].sort()).toEqual(['partly read', 'read', 'refused']);
  });
});

describe("a fault's address", () => {
  // The faulting instruction is LDG.E R4, [R4.64]. This gives it another result register and offset.
  function addressesWith(register, offset) {
    const bytes = bytesOf('wild-load');
    const at = bytes.lastIndexOf(Buffer.from('817904040400000000191e0c00a20e00827b02ff', 'hex'));
    bytes.writeUInt8(register, at + 2);
    bytes.writeIntLE(offset, at + 5, 3);
    return readDump(saved(bytes)).found[0].addresses;
  }

  test.for([0, 24, -8])('is in the registers of each lane, plus the offset %i', (offset) => {
    const addresses = addressesWith(6, offset);
    expect(addresses).toHaveLength(32);
    expect(addresses[0]).toBe(0x7fc400000000 + offset);
  });

  test('is not known if the load has overwritten it, or the warp has exited', () => {
    expect([addressesWith(4, 0), addressesWith(5, 0), readDump(recordedDump('wild-store')).found[0].addresses]).toEqual(
      [[], [], []],
    );
  });
});
