import { expect, test } from 'vitest';
import { parseReport } from '../src/report/parse.ts';
import { STORED, failure, paste, report } from './support.ts';

test('a stored report of version 1 still opens', async () => {
  expect(await paste(STORED)).toEqual({
    warnings: [],
    text: `Rank 1 recorded 2 failures (host node3, pid 4242).
From standard input; the rank is that of OMPI_COMM_WORLD_RANK.

[2026-12-25 16:54:34.000007 UTC, returned to the program]
cuguard: cudaMalloc returned cudaErrorMemoryAllocation (2)
  at        src/pool.cu:12

[2026-12-25 16:54:34.123456 UTC, raised, fatal, decisive]
cuguard: earlier GPU work failed
  launched  src/main.cu:31, scale (running)
  noticed   src/main.cu:33, cudaStreamSynchronize returned cudaErrorIllegalAddress (700)`,
  });
});

test('its layout does not matter', async () => {
  const { failures, ...head } = JSON.parse(STORED);
  expect(await paste(JSON.stringify({ failures, ...head }, null, 2).replaceAll('\n', '\r\n'))).toEqual(
    await paste(STORED),
  );
});

test('unknown keys, kinds and deliveries are accepted', async () => {
  const novel = failure(0, 'new', { kind: 'hang', delivery: 'constructor', extra: [{ failures: [] }] });
  const { text } = await paste(report(null, [novel], { job: { id: [7] } }));
  expect(text).toMatch(/^Process 100 on node3 recorded 1 failure\.\n[^]*UTC, constructor\]\ncuguard: new$/);
});

test('cut at any byte, it gives exactly the whole failures before the cut', () => {
  const failures = [failure(1, 'a "}]} b\\'), failure(2, '{[', { facts: { x: '}' } }), failure(3, 'c')];
  const text = report(4, failures).trimEnd();
  const ends = failures.map((each) => text.indexOf(JSON.stringify(each)) + JSON.stringify(each).length);
  for (let length = 1; length < text.length; length++) {
    const whole = failures.filter((_, index) => ends[index] <= length);
    const parse = () => parseReport('r.json', text.slice(0, length));
    if (whole.length === 0) {
      expect(parse).toThrow(/^r\.json.* is cut off or damaged before/);
    } else {
      expect(parse().report.failures.map(({ message }) => message)).toEqual(whole.map(({ message }) => message));
      expect(parse().warnings).toEqual([expect.stringContaining(`cut off or damaged after ${whole.length} whole`)]);
    }
  }
});

test('a write that ended inside the old closing brackets loses nothing', async () => {
  const { text, warnings } = await paste(STORED.replace(/\n]}\n$/, ',\n}\n'));
  expect(text).toBe((await paste(STORED)).text);
  expect(warnings).toHaveLength(1);
});

test('repeats are counted, and many failures cut down around the decisive one', async () => {
  const repeats = Array.from({ length: 500 }, (_, index) => failure(index, 'again'));
  const different = Array.from({ length: 500 }, (_, index) =>
    failure(500 + index, `n${index}`, { fatal: index >= 250 }),
  );
  const { text } = await paste(report(0, [...repeats, ...different]));
  expect(text.match(/(?<=^cuguard: ).*/gm)).toEqual(['again', 'n0', 'n1', 'n250', 'n499']);
  expect(text).toContain('500 times until 2026-12-25 16:54:34.000499 UTC');
  expect(text).toContain('decisive]\ncuguard: n250');
  expect(text).toContain('Not shown: 496 other failures');
});

test('no field can steer the terminal', async () => {
  const bad = '\x1b]0;x\x07\x9b2J\r\u202e';
  const { text } = await paste(report(0, [failure(0, bad, { delivery: bad })], { host: `a\nb${bad}`, rank_from: bad }));
  expect(text).toMatch(/^[ -~\n]+$/);
  expect(text).toContain(String.raw`cuguard: \x1b]0;x\x07\x9b2J\x0d\u202e`);
  expect(text.split('\n')[0]).toMatch(/host a b.*pid 100/);
});

test.for([
  ['version 2, which needs a newer cuguard', '{"format":"cuguard-report","version":2,"ranks":{}}'],
  ['version 2, which needs a newer cuguard', report(0, [failure(0, 'a')], { version: 2 }).slice(0, -20)],
  ['"version" must be 1', report(0, [], { version: '1' })],
  ['"pid" must be a whole number', report(0, [], { pid: null })],
  ['failure 2: "time_us" must be a whole number', report(0, [failure(0, 'a'), failure(1e300, 'b')])],
  ['failure 1 must be an object', report(0, [7])],
  ['nested more than 64 deep', `{"format":"cuguard-report","x":${'['.repeat(1e6)}`],
  ['up to 16 MiB', report(0, [failure(0, 'a'.repeat(2 ** 24))])],
  ['holds several reports', STORED + STORED],
])('refuses: %s', async ([message, text]) => {
  await expect(paste(text)).rejects.toMatchObject({ name: 'InputError', message: expect.stringContaining(message) });
});
