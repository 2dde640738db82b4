// Reads a kernel's file, and the headers that it includes as far as they can be found.
import { existsSync, realpathSync, statSync } from 'node:fs';
import path from 'node:path';
import { InputError, describeFile, readText } from '@cuguard/core';
import { type Expand, type SourceFile, readSourceFile } from '@cuguard/cuda-source';

const LARGEST_MEBIBYTES = 4;
const MOST_INCLUDES = 200;

export interface Source extends SourceFile {
  /** Absolute, with links resolved. */
  path: string;
  text: string;
  /** The includes that were found. */
  included: (SourceFile['includes'][number] & { source: Source })[];
}

export class SourceReader {
  private readonly sources = new Map<string, Source>();

  /** `generated` is our own folder, whose headers say nothing about the user's code. */
  constructor(
    private readonly includeDirs: string[],
    private readonly generated: string,
  ) {}

  /** Every file that has been read. */
  get paths(): string[] {
    return [...this.sources.keys()];
  }

  async read(file: string, budget = { left: MOST_INCLUDES }): Promise<Source> {
    const real = existsSync(file) ? realpathSync(file) : file;
    const known = this.sources.get(real);
    if (known) return known;

    const text = readText(file, LARGEST_MEBIBYTES);
    const source: Source = { ...(await parse(file, text)), path: real, text, included: [] };
    this.sources.set(real, source);
    for (const include of source.includes) {
      const { path: spelled, quoted } = include;
      const found = [...(quoted ? [path.dirname(real)] : []), ...this.includeDirs]
        .map((folder) => path.resolve(folder, spelled))
        .find((candidate) => existsSync(candidate) && statSync(candidate).isFile());
      if (!found || realpathSync(found).startsWith(this.generated + path.sep)) continue;
      if (!this.sources.has(realpathSync(found)) && budget.left-- <= 0) continue;
      try {
        source.included.push({ ...include, source: await this.read(found, budget) });
      } catch (error) {
        // Like a header that is not found, it matters only if a kernel needs a name from it, which is then reported.
        if (!(error instanceof InputError)) throw error;
      }
    }
    return source;
  }
}

export async function parse(file: string, text: string, expand?: Expand): Promise<SourceFile> {
  try {
    return await readSourceFile(text, expand);
  } catch (error) {
    throw error instanceof InputError ? new InputError(`cannot read ${describeFile(file)}: ${error.message}`) : error;
  }
}

/** The sources, and all that they include, directly or not. */
export function withIncluded(roots: Source[], onlyForHost = false): Source[] {
  const all = new Set(roots);
  for (const { included } of all) {
    for (const { source, visibleToHost } of included) if (visibleToHost || !onlyForHost) all.add(source);
  }
  return [...all];
}
