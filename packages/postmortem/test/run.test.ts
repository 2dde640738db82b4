import { readFileSync } from 'node:fs';
import path from 'node:path';
import { packageRoot } from '@cuguard/core';
import { scratch, storedSample } from '@cuguard/tools/testing';
import { describe, expect, test } from 'vitest';
import * as z from 'zod/mini';
import { kindOf } from '../src/dump/exceptions.ts';
import { readStream } from '../src/read-stream.ts';
import { runSchema } from '../src/run/format.ts';
import { ownLaunchesOf } from '../src/run/own-launches.ts';
import { paste, textOf } from './support.ts';

const STORED = storedSample('run-v1.json');
const changed = (keys) => JSON.stringify({ ...JSON.parse(STORED), ...keys });

test('a stored report of version 1 opens whole', async () => {
  const { text, warnings } = await paste(STORED);
  expect(warnings).toEqual([]);
  expect(text).toMatch(/index 10, size 10[^]*rank 0 on node3/);
  expect(text).toMatch(/illegal address in kernel raw_store\n.*guarded.cu:11\n.*\| out\[index\] = 1;/);
  expect(text).toMatch(/launched .*guarded.cu:22, with .*1099511627776.* \(candidate\)\n.*rank 1 on node3/);
});

test('so does one with keys and kinds that came later', async () => {
  const { text } = await paste(changed({ later: [1] }).replace('illegal_address', 'later_kind'));
  expect(text).toMatch(/GPU exception \d+ in kernel raw_store/);
});

test('a folder of them is explained', async () => {
  const folder = scratch({ 'a.json': STORED, 'b.json': changed({ processes: [] }), 'other.json': '{}' });
  expect(await textOf(folder)).toMatch(/a\.json:\n[^]*kernel raw_store[^]*b\.json:\nThe run saw no GPU fault/);
});

test('what a run printed is recognised in a log', async () => {
  const printed = (await paste(changed({ processes: JSON.parse(STORED).processes.slice(1) }))).text;
  const { text } = await paste(`step 9\n${printed}`.replace(/^/gm, '3: '));
  expect(text).toMatch(
    /^cuguard run reported: illegal address in kernel raw_store\n +at .*guarded.cu:11\n +launched .*:22.*\n.*bad index/,
  );
});

test('a dump on standard input is refused', async () => {
  await expect(readStream([Buffer.from('\x7fELF\x02')])).rejects.toThrow('Give the name of its file');
});

test('a run without a fault says how its command ended', async () => {
  expect((await paste(changed({ processes: [], exit_code: 7, signal: null }))).text).toMatch(/no GPU fault.*code 7/);
});

test.for([
  ['version 2, which needs a newer cuguard', () => changed({ version: 2 })],
  ['cut off or damaged', () => STORED.slice(0, 300)],
  ['"processes" has the wrong kind', () => changed({ processes: 3 })],
  ['"warnings" is missing', () => changed({ warnings: undefined })],
  ['standard input is empty', () => '\n'],
])('refuses: %s', async ([cause, text]) => {
  await expect(paste(text())).rejects.toThrow(cause);
});

test('the manual lists every kind of exception', () => {
  const manual = readFileSync(path.join(packageRoot, 'docs/run.md'), 'utf8');
  for (let code = 0; code < 64; code++) expect(manual).toContain(`\`${kindOf(code)}\``);
});

test('the manual declares every key of the JSON', () => {
  const manual = ['run', 'fence'].map((page) => readFileSync(path.join(packageRoot, `docs/${page}.md`), 'utf8'));
  const declarations = manual.join('').match(/^```ts$.*?^```$/gms);
  const declared = declarations
    .join('')
    .replace(/\/\/.*/g, '')
    .match(/\w+(?=: )/g);
  const keys = new Set();
  JSON.stringify(z.toJSONSchema(runSchema), (name, value) => {
    if (name === 'properties') for (const key of Object.keys(value)) keys.add(key);
    return value;
  });
  expect(new Set(declared)).toEqual(keys);
});

describe("a dumped kernel's launches in a program's own record", () => {
  const stop = { kernel: 'ns::step<float>', grid_shape: [4, 1, 1], block_shape: [64, 1, 1], device: 0 };
  const usual = { kernel: 'step', file: 'a.cu', shape: '4,1,1,64,1,1', device: '0', label: 'candidate' };

  function linesOf(suspects, of = stop) {
    const facts = suspects.flatMap((each, index) =>
      Object.entries({ ...usual, line: index + 1, number: index, ...each }).map(([key, value]) => [
        `suspect.${index}.${key}`,
        String(value),
      ]),
    );
    return ownLaunchesOf(of, Object.fromEntries(facts)).map(({ line }) => line);
  }

  test('have its name, shape and device, and have not finished', () => {
    const others = [{ kernel: 'other' }, { shape: '1,1,1,64,1,1' }, { device: 1 }, { label: 'finished' }];
    expect(linesOf([{}, ...others, { kernel: 'ns::step<T>' }])).toEqual([6, 1]);
  });

  test('may have finished, if its grid has', () => {
    expect(linesOf([{ label: 'finished' }], { ...stop, grid_shape: null })).toEqual([1]);
  });

  test('are only the one that marks show to be running', () => {
    expect(linesOf([{}, { label: 'running' }, {}])).toEqual([2]);
  });
});
