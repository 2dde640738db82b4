import { symlinkSync } from 'node:fs';
import path from 'node:path';
import { scratch, succeed } from '@cuguard/tools/testing';
import { expect, test } from 'vitest';
import { ask, failure, report, textOf } from './support.ts';

const FATAL = { fatal: true, status: { name: 'cudaErrorIllegalAddress' } };
const RETURNED = { delivery: 'returned' };

const folderOf = (...reports) => scratch(Object.fromEntries(reports.map((text, index) => [`${index}.json`, text])));
const listed = (text) => [...text.matchAll(/^ +([-+].*)/gm)].map(([, line]) => line);

test('each process counts from its decisive failure', async () => {
  const { text, warnings } = await ask(
    folderOf(
      report(0, [failure(1, 'caught'), failure(30e6, 'peer is gone'), failure(31e6, 'tried', RETURNED)]),
      report(1, [failure(2, 'caught'), failure(100, 'the cause\n  in full', FATAL), failure(40e6, 'later', FATAL)]),
      report(2, [failure(0, 'probe', RETURNED), failure(50, 'probe again', RETURNED)]),
      report(3, [failure(1600, 'at exit\n  second line', { ...FATAL, delivery: 'logged' })]),
      report(4, []),
    ),
  );
  expect(text.split('\n')[0]).toBe('Rank 1 failed first (host node3, pid 101).');
  expect(text).toContain('cuguard: the cause\n  in full');
  expect(listed(text)).toEqual([
    '+1.5 ms  rank 3 (host node3, pid 103): at exit [cudaErrorIllegalAddress, fatal]',
    '+30.0 s  rank 0 (host node3, pid 100): peer is gone',
    '-50 us  rank 2 (host node3, pid 102): probe again [only returned]',
  ]);
  expect(text).toContain('No failure is recorded in 1 more report.');
  expect(text).not.toMatch(/clocks|lose its context|second line/);
  expect(warnings).toEqual([]);
});

test('after a failure that may have been survived, the first lost context is shown too', async () => {
  const text = await textOf(
    folderOf(
      report(2, [failure(9, 'second fault\n  hidden', FATAL)]),
      report(1, [failure(5, 'first fault\n  shown', FATAL)], { host: 'node4' }),
      report(0, [failure(1, 'no memory')]),
    ),
  );
  expect(text).toMatch(/^Rank 0 failed first[^]*\nRank 1 was the first to lose its context \(host node4[^]*shown/);
  expect(text).not.toContain('hidden');
  expect(text).toContain('2 hosts, so the order depends on how well their clocks agree');
});

test('processes without ranks, ties and returned failures are called what they are', async () => {
  const pair = (more) => folderOf(...[8, 7].map((pid) => report(null, [failure(1, 'a', more)], { pid })));
  const { text, warnings } = await ask(pair({}));
  expect(text).toMatch(/^Process 7 on node3 failed first\.\n[^]*process 8 on node3: a[^]*same microsecond/);
  expect(warnings).toEqual([]);
  expect(await textOf(pair(RETURNED))).toContain('Every failure was returned');
});

test('a rank that appears twice draws a warning, but a file that is named twice does not', async () => {
  const [one, two] = [1, 2].map((pid) => folderOf(report(0, [failure(pid, 'a')], { pid })));
  expect((await ask(two, one)).warnings).toEqual([expect.stringMatching(/^rank 0 appears more than once/)]);
  expect(await ask(one, `${one}/`, path.join(one, '0.json'))).toMatchObject({
    text: expect.not.stringContaining('other process'),
    warnings: [],
  });
});

test('other files are ignored, and unreadable reports named', async () => {
  const folder = scratch({
    'good.json': report(1, [failure(5, 'a')]),
    'cut.json': report(0, [failure(3, 'b'), failure(4, 'c')]).slice(0, -20),
    'early.json': report(2, [failure(1, 'd')]).slice(0, -20),
    'empty\x1b[2J.json': '',
    'newer.json': report(3, [], { version: 9 }),
    'cuguard.json': '// settings\n{"version": 1}',
    'job.log': 'cudaErrorAssert',
    'old.json/0.json': report(5, [failure(0, 'e')]),
  });
  succeed('mkfifo', [path.join(folder, 'pipe.json')]);
  symlinkSync('gone', path.join(folder, 'link.json'));
  const { text, warnings } = await ask(folder);
  expect(text).toMatch(/^Rank 0 failed first/);
  expect(warnings).toEqual(
    [
      /cut\.json, of rank 0, is cut off or damaged after 1 whole failure/,
      /early\.json, of rank 2, is cut off/,
      /empty\\x1b\[2J\.json is empty/,
      /link\.json: no such file/,
      /newer\.json is a report of version 9/,
      /pipe\.json: it is not a regular file/,
    ].map((pattern) => expect.stringMatching(pattern)),
  );
});

test('a folder without a readable report is refused', async () => {
  await expect(ask(scratch({ 'package.json': '{}' }))).rejects.toThrow(/^no reports in .*CUGUARD_REPORT/);
  await expect(ask(folderOf('{"form'))).rejects.toThrow(/^no readable report in .*\n.*0\.json is cut off/);
});

test('thousands of ranks fit on a screen', async () => {
  const reports = Array.from({ length: 2000 }, (_, rank) => report(rank, [failure((rank + 766) % 2000, 'a')]));
  const text = await textOf(folderOf(...reports));
  expect(text).toMatch(/^Rank 1234 failed first[^]*1999 other processes failed:\n +\+1 us {2}rank 1235 /);
  expect(listed(text)).toHaveLength(20);
  expect(text).toContain('and 1979 more');
});
