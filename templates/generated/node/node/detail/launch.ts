import { countOf, describe } from './arguments.js';

export type Shape = number | readonly [x: number, y?: number, z?: number];

export interface LaunchOptions {
  /** Dynamic shared memory for each block. */
  sharedBytes?: number;
  /** By default 0. */
  device?: number;
}

/** Either enough blocks for `over` threads along x, of 256 threads by default, or a grid and a block. */
export type Launch = LaunchOptions &
  ({ over: number; grid?: never; block?: number } | { over?: never; grid: Shape; block: Shape });

const KEYS = ['over', 'grid', 'block', 'sharedBytes', 'device'];
const MOST_DEVICES = 2 ** 31;

function axesOf(what: string, shape: unknown): number[] {
  const axes: unknown[] = Array.isArray(shape) ? shape : [shape];
  if (axes.length < 1 || axes.length > 3) throw new TypeError(`${what} must have 1 to 3 axes, not ${axes.length}`);
  return [axes[0], axes[1] ?? 1, axes[2] ?? 1].map((axis) => countOf(what, axis));
}

/** The launch_numbers of call.hpp, after the line. The device's limits are checked there. */
export function numbersOf(kernel: string, launch: unknown): number[] {
  const misuse = (problem: string) =>
    new TypeError(`kernel ${kernel} first takes { over: count } or { grid, block }, ${problem}`);
  if (describe(launch) !== 'an object') throw misuse(`not ${describe(launch)}`);
  const given = launch as Record<string, unknown>;
  const unknown = Object.keys(given).find((key) => !KEYS.includes(key));
  if (unknown !== undefined) throw misuse(`and ${describe(unknown)} is not one of: ${KEYS.join(', ')}`);
  const { over, grid, block, sharedBytes = 0, device = 0 } = given;
  if (over !== undefined && grid !== undefined) throw misuse('not both');
  if (over === undefined && grid === undefined) throw misuse('and this is neither');
  if (over === undefined && block === undefined) throw misuse('and block is missing');
  const of = (key: string) => `${key} of kernel ${kernel}`;
  const number = countOf(of('device'), device);
  if (number >= MOST_DEVICES) throw new RangeError(`${of('device')} cannot be ${number}`);
  return [
    number,
    ...(over === undefined ? [0, ...axesOf(of('grid'), grid)] : [1, countOf(of('over'), over), 1, 1]),
    ...axesOf(of('block'), block ?? 256),
    countOf(of('sharedBytes'), sharedBytes),
  ];
}
