// Which buffer a fault under the fence is blamed on.
import { describe, expect, test } from 'vitest';
import { buffersOf } from '../src/fence/buffers.ts';
import { bufferLines } from '../src/fence/describe.ts';

const [X, Y, Z] = [0, 1, 2].map((slot) => 2 ** 46 + slot * 2 ** 25);
const moment = (time, site) => ({ time, site, cause: 0 });

/** It is allocated on the line of its serial number, and freed on that line plus 100. */
const buffer = (serial, address, allocated = 0, freed = undefined) => ({
  serial,
  address,
  size: 400,
  owner: 'program',
  allocated: moment(allocated, serial),
  freed: freed === undefined ? undefined : moment(freed, 100 + serial),
});

/** The launch is the tenth, and has its pointers in one structure. */
function blamed(buffers, pointers, addresses = [], kind = 'illegal_address') {
  const bytes = Buffer.from(BigUint64Array.from(pointers, BigInt).buffer).toString('hex');
  const launch = { kernel: 'k', segment: 0, time: 10, graph: 0, shape: null, parameters: [[0, bytes]] };
  const sites = Array.from({ length: 110 }, (_, line) => [
    line,
    [{ file: 'a.py', line, function: '<module>', folder: null }],
  ]);
  const streams = new Map([[1, { mark: 0, waited: 0, is_whole: true, launches: [launch] }]]);
  return buffersOf(
    { buffers, streams, sites: new Map(sites), graphs: new Map() },
    { stop: { kind, symbol: 'k' }, addresses },
  );
}

const verdicts = (...given) =>
  blamed(...given).map(({ allocated, freed, access }) =>
    [allocated.line, freed?.line, access?.kind].filter(Boolean).join(' '),
  );

const THREE = [buffer(1, X), buffer(2, Y), buffer(3, Z)];

describe('with no address', () => {
  test('those that the launch was given are listed, and none is named', () => {
    expect(verdicts(THREE, [X, 7, Y + 396])).toEqual(['1', '2']);
    expect(bufferLines(blamed(THREE, [X, Y]))).toEqual([
      'given     400 bytes, allocated at a.py:1',
      'given     400 bytes, allocated at a.py:2',
    ]);
  });

  test('a buffer counts as freed only if that came before the launch, and then comes first', () => {
    expect(verdicts([buffer(1, X, 0, 10), buffer(2, Y, 0, 9)], [X, Y])).toEqual(['2 102', '1']);
  });

  test('an address that was used again belongs to the buffer that had it at the launch', () => {
    expect(verdicts([buffer(1, X, 0, 3), buffer(2, X, 9, 10), buffer(3, X, 10)], [X])).toEqual(['2']);
  });

  test('a fault that has nothing to do with addresses has none', () => {
    expect(verdicts(THREE, [X], [], 'assertion')).toEqual([]);
  });
});

describe('with the addresses of a warp', () => {
  test.for([
    [[Y + 396, Y + 400, Y + 404], '2 past_end'],
    [[X - 4, X], '1 before_start'],
    [[Z + 400], '3 past_end'],
    [[Y - 4 + 2 ** 34], '2 wrapped'],
    [[X + 8 - 2 ** 32], '1 wrapped'],
  ])('%j names a buffer', ([addresses, verdict]) => {
    expect(verdicts(THREE, [X, Y], addresses)).toEqual([verdict]);
  });

  test('a freed buffer is named although its pointer came from memory', () => {
    expect(verdicts([buffer(1, X), buffer(2, Y, 0, 5)], [X], [Y + 8])).toEqual(['2 102 after_free']);
  });

  test.for([
    ['all are valid', [X, Y]],
    ['they lead to two buffers', [X + 400, Y + 400]],
    ['they are far from any', [X + 2 ** 23]],
    ['they are off by 4 GiB from one that it was not given', [Z + 2 ** 32]],
  ])('none is named if %s', ([, addresses]) => {
    expect(verdicts(THREE, [X, Y], addresses)).toEqual(['1', '2']);
  });
});
