// Works out the addresses of a faulting load or store. A dump does not give them, but it has the instruction and the
// registers. The encodings are those of sm_75 to sm_120, as nvdisasm shows them.
import { u64 } from './bytes.ts';
import type { Code } from './code.ts';
import type { Sighting } from './sightings.ts';
import type { Tables } from './tables.ts';

const INSTRUCTION_SIZE = 16;
const MOST_INSTRUCTIONS = 64;

/** By the low nine bits of an instruction. Each has its address in a pair of registers, plus an offset. */
const LOADS = [0x180, 0x181];
const STORES = [0x185, 0x186, 0x18e, 0x1a6];
const ATOMICS = [0x18a, 0x18b, 0x1a2, 0x1a3, 0x1a8, 0x1a9];

const opcodeOf = (instruction: Buffer) => instruction.readUInt16LE(0) & 0x1ff;

/** How many registers it can write, at most. */
function widthOf(instruction: Buffer): number {
  const opcode = opcodeOf(instruction);
  const [isArithmetic, isBranch] = [opcode < 0x30, opcode >= 0x140 && opcode < 0x160];
  if (isBranch || STORES.includes(opcode)) return 0;
  const isNarrowLoad = LOADS.includes(opcode) && ((instruction.readUInt8(9) >> 1) & 7) < 6;
  return isArithmetic || isNarrowLoad ? 2 : 4;
}

/** A warp runs on for a while after its fault, and a load often puts its result where its address was. */
function mayOverwrite(code: Buffer, register: number): boolean {
  for (let at = 0; at < code.length; at += INSTRUCTION_SIZE) {
    const instruction = code.subarray(at, at + INSTRUCTION_SIZE);
    const first = instruction.readUInt8(2);
    // Several registers that are written together start at a multiple of their number.
    const width = Math.min(widthOf(instruction), first & -first || 4);
    if (width > 0 && first <= register + 1 && register < first + width) return true;
  }
  return false;
}

/** One for each active lane. Empty unless the registers must still hold them. */
export function accessedAddresses(tables: Tables, code: Code, { exception, pc, warp }: Sighting): number[] {
  const instruction = typeof exception === 'number' && pc !== undefined && code.machineCode(pc, INSTRUCTION_SIZE);
  if (!instruction || !warp || ![...LOADS, ...STORES, ...ATOMICS].includes(opcodeOf(instruction))) return [];
  const lanes = tables.lanes(warp).filter(({ number }) => (warp.activeLanes >>> number) & 1);
  const distance = (lanes[0]?.pc ?? 0) - pc;
  const since = distance >= 0 && distance <= MOST_INSTRUCTIONS * INSTRUCTION_SIZE && code.machineCode(pc, distance);
  const register = instruction.readUInt8(3);
  if (!since || mayOverwrite(since, register)) return [];
  // From sm_100 on, an atomic uses the offset's top bit for something else.
  const bits = ATOMICS.includes(opcodeOf(instruction)) ? 23 : 24;
  const offset = (instruction.readUIntLE(5, 3) << (32 - bits)) >> (32 - bits);
  return lanes.flatMap((lane) => {
    const registers = tables.registers(lane);
    return registers && registers.length >= 4 * register + 8 ? u64(registers, 4 * register) + offset : [];
  });
}
