// Joins the sightings of warps to the code that they were in.
import { accessedAddresses } from './access.ts';
import type { Damage } from './bytes.ts';
import { Code } from './code.ts';
import type { RawFrame } from './debug-info.ts';
import { kindOf } from './exceptions.ts';
import type { Frame, Stop, Triple } from './format.ts';
import { namesOf } from './names.ts';
import { type Sighting, findFaults, findRunning } from './sightings.ts';
import { sourceLine } from './source-line.ts';
import type { Device, Grid, Tables } from './tables.ts';

const MOST_SIGHTINGS = 256;
const MOST_STOPS = 8;
const MOST_FRAMES = 64;
const WARP_SIZE = 32;

/** A stop, with what else the dump says of its launch. */
export interface FoundStop {
  stop: Stop;
  parameters: Buffer | undefined;
  isFromDevice: boolean;
  /** Those that the faulting instruction had in one warp, of which some may be valid. Often there are none. */
  addresses: number[];
}

interface Located extends Sighting {
  device: Device;
  grid: Grid | undefined;
  symbol: string | undefined;
  addresses: number[];
  frames: (RawFrame & { times: number })[];
}

/** A light dump has no stack memory, so the outer return addresses can be rubbish. Those are in no function. */
function stackOf(tables: Tables, code: Code, { pc, lane }: Sighting): Located['frames'] {
  const frames = (pc === undefined ? [] : code.framesAt(pc)).map((frame) => ({ ...frame, times: 1 }));
  let [previous, outer]: [number, Located['frames']] = [0, frames];
  for (const address of lane ? tables.returnAddresses(lane) : []) {
    if (address === previous) {
      for (const frame of outer) frame.times++;
    } else {
      if (outer.length === 0 || frames.length >= MOST_FRAMES) break;
      outer = code.framesAt(address - 1).map((frame) => ({ ...frame, times: 1 }));
      frames.push(...outer.slice(0, MOST_FRAMES));
    }
    previous = address;
  }
  return frames.slice(0, MOST_FRAMES);
}

function locate(tables: Tables, device: Device, sightings: Sighting[], onDamage: (damage: Damage) => void): Located[] {
  if (sightings.length === 0) return [];
  const code = new Code(tables.images(device), onDamage);
  const grids = tables.grids(device);
  const byLine = new Map<string, Located>();
  for (const sighting of sightings.slice(0, MOST_SIGHTINGS)) {
    const grid = grids.find(({ id }) => id === sighting.block?.gridId);
    const symbol = code.kernelAt(grid?.entry ?? sighting.pc ?? 0);
    const frames = stackOf(tables, code, sighting);
    const key = JSON.stringify([sighting.exception, symbol, frames.map(({ symbol, line }) => [symbol, line])]);
    const known = byLine.get(key);
    const first = known?.block
      ? known
      : { ...sighting, device, grid, symbol, frames, addresses: accessedAddresses(tables, code, sighting) };
    byLine.set(key, { ...first, warps: sighting.warps + (known?.warps ?? 0) });
  }
  return [...byLine.values()];
}

function threadsOf({ lane, isLaneExact, grid }: Located): Stop['threads'] {
  if (lane && isLaneExact) return [lane.thread, lane.thread];
  if (!lane || !grid || grid.blockShape.some((size) => size < 1 || size > 2 ** 16)) return null;
  const [[x, y, z], [width, height, depth]] = [lane.thread, grid.blockShape];
  const first = Math.floor((x + width * (y + height * z)) / WARP_SIZE) * WARP_SIZE;
  const threadAt = (at: number): Triple => [
    at % width,
    Math.floor(at / width) % height,
    Math.floor(at / width / height),
  ];
  return [threadAt(first), threadAt(Math.min(first + WARP_SIZE, width * height * depth) - 1)];
}

/** The commonest first, but each kernel's commonest before any kernel's second. */
function choose(all: Located[]): Located[] {
  const sorted = all.toSorted((left, right) => right.warps - left.warps);
  const firsts = sorted.filter((each) => sorted.find(({ symbol }) => symbol === each.symbol) === each);
  return [...new Set([...firsts, ...sorted])].slice(0, MOST_STOPS);
}

/** The faults or, if there are none, the places at which kernels were running. */
export function findStops(tables: Tables, onDamage: (damage: Damage) => void): FoundStop[] {
  const devices = tables.devices();
  const all = (find: typeof findFaults) =>
    devices.flatMap((device) => locate(tables, device, find(tables, device), onDamage));
  const faults = all(findFaults);
  const chosen = choose(faults.length > 0 ? faults : all(findRunning));
  const nameOf = namesOf(chosen.flatMap(({ symbol = '', frames }) => [symbol, ...frames.map((each) => each.symbol)]));
  const frameOf = ({ symbol, isInlined, file, line, times }: Located['frames'][number]): Frame => ({
    function: nameOf(symbol),
    inlined: isInlined,
    file: file?.path ?? null,
    line: line ?? null,
    source: file && line ? sourceLine(file, line) : null,
    times,
  });
  const stopOf = (each: Located): Stop => ({
    kind: typeof each.exception === 'string' ? each.exception : kindOf(each.exception),
    code: typeof each.exception === 'string' ? null : each.exception,
    kernel: each.symbol === undefined ? null : nameOf(each.symbol),
    symbol: each.symbol ?? null,
    frames: each.frames.map(frameOf),
    assertions: [],
    block: each.block?.index ?? null,
    threads: threadsOf(each),
    warps: each.warps,
    grid_shape: each.grid?.shape ?? null,
    block_shape: each.grid?.blockShape ?? null,
    device: each.device.id,
    gpu: each.device.name,
    launches: [],
    buffers: [],
  });
  return chosen.map((each) => ({
    stop: stopOf(each),
    parameters: each.grid && tables.parameters(each.grid),
    isFromDevice: each.grid?.isFromDevice ?? false,
    addresses: each.addresses,
  }));
}
