// Finds where a device's warps have faulted or, if none has, where they are.
import { ASSERTION } from './exceptions.ts';
import type { Block, Device, Lane, Sm, Tables, Warp } from './tables.ts';

/** One of the warps that are in the same state at the same instruction. */
export interface Sighting {
  exception: number | 'trap' | 'running';
  /** Inside the instruction. Undefined if the dump does not give it. */
  pc: number | undefined;
  /** These three are undefined if the warp had exited, as one can before its store faults. */
  block?: Block;
  warp?: Warp;
  lane?: Lane;
  /** Whether it was this very lane. The GPU blames most exceptions on the whole warp. */
  isLaneExact?: boolean;
  warps: number;
}

const activeLane = ({ activeLanes }: Warp, lanes: Lane[]) =>
  lanes.find(({ number }) => (activeLanes >>> number) & 1) ?? lanes[0];

function faultOf(tables: Tables, sm: Sm, block: Block, warp: Warp): Sighting | undefined {
  if (sm.exception === 0 && warp.errorPc === undefined && !warp.hasTrapped) return undefined;
  const lanes = tables.lanes(warp);
  const blamed = lanes.find(({ exception }) => exception !== 0);
  const lane = blamed ?? activeLane(warp, lanes);
  const seen = { block, warp, ...(lane && { lane }), warps: 1 };
  // A thread that stopped itself stands after the instruction with which it did.
  const stopped = { ...seen, pc: lane && lane.pc - 1, isLaneExact: true };
  if (blamed?.exception === ASSERTION) return { ...stopped, exception: ASSERTION };
  if (blamed || warp.errorPc !== undefined)
    return { ...seen, exception: blamed?.exception ?? sm.exception ?? 0, pc: warp.errorPc ?? sm.errorPc };
  return warp.hasTrapped ? { ...stopped, exception: 'trap' } : undefined;
}

function* faultsOn(tables: Tables, sm: Sm): Generator<Sighting> {
  let isExplained = !sm.exception;
  for (const block of tables.blocks(sm)) {
    for (const warp of tables.warps(block)) {
      const fault = faultOf(tables, sm, block, warp);
      isExplained ||= fault !== undefined && fault.exception !== 'trap' && (sm.errorPc ?? fault.pc) === fault.pc;
      if (fault) yield fault;
    }
  }
  if (!isExplained) yield { exception: sm.exception ?? 0, pc: sm.errorPc, warps: 1 };
}

function* runningOn(tables: Tables, sm: Sm): Generator<Sighting> {
  for (const block of tables.blocks(sm)) {
    for (const warp of tables.warps(block)) {
      const lane = activeLane(warp, tables.lanes(warp));
      if (lane) yield { exception: 'running', pc: lane.pc, block, lane, isLaneExact: true, warps: 1 };
    }
  }
}

/** The commonest first. */
function gather(tables: Tables, device: Device, find: typeof faultsOn): Sighting[] {
  const groups = new Map<string, Sighting>();
  for (const sm of tables.sms(device)) {
    for (const each of find(tables, sm)) {
      const key = `${each.exception} ${each.pc} ${each.exception === 'running' ? each.block?.gridId : ''}`;
      const known = groups.get(key);
      groups.set(key, { ...(known?.block ? known : each), warps: (known?.warps ?? 0) + 1 });
    }
  }
  return [...groups.values()].sort((left, right) => right.warps - left.warps);
}

export const findFaults = (tables: Tables, device: Device) => gather(tables, device, faultsOn);
export const findRunning = (tables: Tables, device: Device) => gather(tables, device, runningOn);
