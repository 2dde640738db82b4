// What the modules in a dump say of an address: its function, its kernel and its lines.
import { LRUCache } from 'lru-cache';
import { Damage, type Region, u64 } from './bytes.ts';
import { type DebugInfo, type RawFrame, debugInfoOf, inlinedFrames } from './debug-info.ts';
import { Elf } from './elf.ts';

const PROGRAM_BITS = 1;
const SYMBOLS = 2;
const FUNCTION = 2;
const KERNEL = 0x10;
/** Code that is not loaded is numbered from 0, and loaded code lies far above. */
const LOWEST_ADDRESS = 2 ** 24;

interface FunctionRange {
  module: Elf;
  names: Region;
  name: number;
  start: number;
  size: number;
  isKernel: boolean;
}

function functionsOf(image: Region): FunctionRange[] {
  const module = new Elf(image);
  const [table] = module.sections((type) => type === SYMBOLS);
  if (!table) return [];
  const names = module.contents(module.section(table.link));
  return module
    .rows(table, 24, 2 ** 22)
    .filter((row) => (row.readUInt8(4) & 15) === FUNCTION && u64(row, 8) >= LOWEST_ADDRESS)
    .map((row) => ({
      module,
      names,
      name: row.readUInt32LE(0),
      start: u64(row, 8),
      size: u64(row, 16),
      isKernel: (row.readUInt8(5) & KERNEL) !== 0,
    }));
}

export class Code {
  private readonly functions: FunctionRange[];
  private readonly debugInfo = new LRUCache<Elf, DebugInfo>({
    max: 4,
    memoMethod: (module) => this.unlessDamaged({ calls: [] }, () => debugInfoOf(module)),
  });

  /** A damaged module costs only what it would have told. */
  constructor(
    images: Region[],
    private readonly onDamage: (damage: Damage) => void,
  ) {
    this.functions = images.flatMap((image) => this.unlessDamaged([], () => functionsOf(image)));
  }

  private unlessDamaged<Result>(otherwise: NoInfer<Result>, read: () => Result): Result {
    try {
      return read();
    } catch (error) {
      if (!(error instanceof Damage)) throw error;
      this.onDamage(error);
      return otherwise;
    }
  }

  /** Innermost first: the functions that a kernel calls usually lie within its own range. */
  private around(pc: number): FunctionRange[] {
    return this.functions
      .filter(({ start, size }) => start <= pc && pc < start + size)
      .sort((left, right) => left.size - right.size);
  }

  kernelAt(pc: number): string | undefined {
    const kernel = this.around(pc).find(({ isKernel }) => isKernel);
    return kernel?.names.text(kernel.name);
  }

  /** Undefined unless all of it lies in one function's section. */
  machineCode(start: number, size: number): Buffer | undefined {
    const module = this.around(start)[0]?.module;
    return this.unlessDamaged(undefined, () => {
      for (const section of module?.sections((type) => type === PROGRAM_BITS) ?? []) {
        if (section.address <= start && start + size <= section.address + section.size)
          return module?.contents(section).read(start - section.address, size);
      }
      return undefined;
    });
  }

  /** Innermost first. Empty if the address is in no function. */
  framesAt(pc: number): RawFrame[] {
    const [found] = this.around(pc);
    if (!found) return [];
    const symbol = found.names.text(found.name);
    const frames = this.unlessDamaged([], () => inlinedFrames(this.debugInfo.memo(found.module), pc, symbol));
    return frames.length > 0 ? frames : [{ symbol, isInlined: false }];
  }
}
