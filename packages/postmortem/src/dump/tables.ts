// The state of the GPUs, as a dump's tables give it. Each belongs to a row of another, from devices down to lanes.
import { Damage, type Region, u64 } from './bytes.ts';
import { Elf } from './elf.ts';
import type { Triple } from './format.ts';

const FIRST_TYPE = 0x80000000;
const TYPES = { image: 7, calls: 8, devices: 9, sms: 11, grids: 12, blocks: 13, warps: 14, lanes: 15, parameters: 18 };
const WANTED = new Set(Object.values(TYPES).map((type) => FIRST_TYPE + type));
const REGISTERS = FIRST_TYPE + 5;
const STRING_TABLE = 3;
const MOST_ROWS = 4096;
const MOST_PARAMETER_BYTES = 4096;

/** A row, by which the tables that belong to it are found. */
interface Row {
  table: number;
  row: number;
}

export interface Device extends Row {
  id: number;
  name: string;
}
export interface Grid extends Row {
  id: number;
  /** Whether a kernel launched it. */
  isFromDevice: boolean;
  entry: number;
  shape: Triple;
  blockShape: Triple;
}
export interface Sm extends Row {
  /** Undefined before driver 555. */
  exception: number | undefined;
  errorPc: number | undefined;
}
export interface Block extends Row {
  gridId: number;
  index: Triple;
}
export interface Warp extends Row {
  errorPc: number | undefined;
  hasTrapped: boolean;
  activeLanes: number;
}
export interface Lane extends Row {
  pc: number;
  number: number;
  thread: Triple;
  exception: number;
}

const triple = (bytes: Buffer, at: number): Triple => [
  bytes.readUInt32LE(at),
  bytes.readUInt32LE(at + 4),
  bytes.readUInt32LE(at + 8),
];

const keyOf = (type: number, { table, row }: Row) => (table * MOST_ROWS + row) * 32 + type;

export class Tables {
  private readonly elf: Elf;
  private readonly indexOf = new Map<number, number>();
  private readonly imageIndices: number[] = [];

  constructor(file: Region) {
    this.elf = new Elf(file);
    for (const { type, link, info, index } of this.elf.sections((each) => WANTED.has(each))) {
      if (type === FIRST_TYPE + TYPES.image) this.imageIndices.push(index);
      else if (info < MOST_ROWS) this.indexOf.set(keyOf(type - FIRST_TYPE, { table: link, row: info }), index);
    }
  }

  private rowsOf<Fields>(type: number, owner: Row, least: number, read: (bytes: Buffer) => Fields): (Fields & Row)[] {
    const table = this.indexOf.get(keyOf(type, owner));
    if (table === undefined) return [];
    return this.elf
      .rows(this.elf.section(table), least, type === TYPES.calls ? 2 ** 20 : MOST_ROWS)
      .map((bytes, row) => Object.assign({ table, row }, read(bytes)));
  }

  devices(): Device[] {
    const strings = this.elf.named('.strtab', STRING_TABLE);
    const devices = this.rowsOf(TYPES.devices, { table: 0, row: 0 }, 28, (bytes) => ({
      name: strings?.text(u64(bytes, 0), 200) ?? '',
      id: bytes.readUInt32LE(24),
    }));
    if (devices.length === 0) throw new Damage('damaged: it describes no GPU');
    return devices;
  }

  /** The modules that are loaded on a device. Each belongs to a table of modules, and that to one of contexts. */
  images(device: Device): Region[] {
    return this.imageIndices
      .map((index) => this.elf.section(index))
      .filter(({ link }) => this.elf.section(this.elf.section(link).link).info === device.row)
      .map((section) => this.elf.contents(section));
  }

  grids(device: Device): Grid[] {
    return this.rowsOf(TYPES.grids, device, 96, (bytes) => ({
      id: u64(bytes, 0),
      entry: u64(bytes, 24),
      isFromDevice: bytes.readUInt32LE(60) === 1,
      shape: triple(bytes, 72),
      blockShape: triple(bytes, 84),
    }));
  }

  /** The first bytes of what a grid was launched with. */
  parameters(grid: Grid): Buffer | undefined {
    const index = this.indexOf.get(keyOf(TYPES.parameters, grid));
    const all = index === undefined ? undefined : this.elf.contents(this.elf.section(index));
    return all?.read(0, Math.min(all.size, MOST_PARAMETER_BYTES));
  }

  sms(device: Device): Sm[] {
    return this.rowsOf(TYPES.sms, device, 4, (bytes) => ({
      exception: bytes.length >= 24 ? bytes.readUInt32LE(8) : undefined,
      errorPc: bytes.length >= 24 && bytes.readUInt32LE(12) ? u64(bytes, 16) : undefined,
    }));
  }

  blocks(sm: Sm): Block[] {
    return this.rowsOf(TYPES.blocks, sm, 20, (bytes) => ({ gridId: u64(bytes, 0), index: triple(bytes, 8) }));
  }

  warps(block: Block): Warp[] {
    return this.rowsOf(TYPES.warps, block, 28, (bytes) => ({
      errorPc: bytes.readUInt32LE(24) ? u64(bytes, 0) : undefined,
      activeLanes: bytes.readUInt32LE(16),
      hasTrapped: bytes.readUInt32LE(20) !== 0,
    }));
  }

  lanes(warp: Warp): Lane[] {
    return this.rowsOf(TYPES.lanes, warp, 36, (bytes) => ({
      pc: u64(bytes, 0),
      number: bytes.readUInt32LE(16),
      thread: triple(bytes, 20),
      exception: bytes.readUInt32LE(32),
    }));
  }

  /** A lane's sections follow its table. They are not indexed, since a busy GPU has hundreds of thousands. */
  registers({ table, row }: Lane): Buffer | undefined {
    for (let index = table + 1; index < this.elf.count; index++) {
      const section = this.elf.section(index);
      if (section.link !== table) break;
      if (section.type === REGISTERS && section.info === row) return this.elf.contents(section).read();
    }
    return undefined;
  }

  /** Innermost first. */
  returnAddresses(lane: Lane): number[] {
    return this.rowsOf(TYPES.calls, lane, 20, (bytes) => ({ address: u64(bytes, 8), level: bytes.readUInt32LE(16) }))
      .sort((left, right) => left.level - right.level)
      .map(({ address }) => address);
  }
}
