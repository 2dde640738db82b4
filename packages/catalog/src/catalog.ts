import { ToolError } from '@cuguard/core';
import { readEnum } from '@cuguard/cuda-source';
import { ALSO_FATAL, RUNTIME_ADVICE } from './runtime-advice.ts';
import { type Toolkit, preprocessHeader } from './toolkit.ts';

export interface Status {
  name: string;
  code: number;
  /** Whether the context is lost, so that only a new process can go on. */
  fatal: boolean;
  /** Our own line on cause and remedy. A status newer than our advice has none. */
  advice: string | undefined;
}

/** What a toolkit's headers declare. */
export interface Catalog {
  /** Such as "13.0". */
  toolkitVersion: string;
  /** By ascending code. Where names share a code, the first declared stands for it. */
  runtimeStatuses: Status[];
}

const HEADER = 'cuda_runtime_api.h';
const OLDEST_VERSION = 12000;

// The headers have no flag for a fatal status, but their comment on each one asks for a new process.
const ASKS_FOR_NEW_PROCESS = /\bprocess\b[^.]*\brelaunch/i;

function formatVersion(version: number): string {
  return `${Math.floor(version / 1000)}.${Math.floor((version % 1000) / 10)}`;
}

export async function readCatalog(toolkit: Toolkit): Promise<Catalog> {
  const source = preprocessHeader(toolkit, HEADER);
  const version = Number(/^#define CUDART_VERSION\s+(\d+)/m.exec(source)?.[1]);
  const enumerators = await readEnum(source, 'cudaError');
  if (!version || !enumerators) {
    throw new ToolError(`the ${HEADER} that ${toolkit.nvcc} found does not define CUDART_VERSION and enum cudaError`);
  }
  if (version < OLDEST_VERSION) {
    const [found, oldest] = [version, OLDEST_VERSION].map(formatVersion);
    throw new ToolError(`${toolkit.nvcc} belongs to CUDA ${found}, and cuguard needs ${oldest} or later`);
  }
  const runtimeStatuses = enumerators
    .filter(({ value }, index) => enumerators.findIndex((other) => other.value === value) === index)
    .map(({ name, value, comment }) => ({
      name,
      code: value,
      fatal: ASKS_FOR_NEW_PROCESS.test(comment) || ALSO_FATAL.has(name),
      advice: RUNTIME_ADVICE.get(name),
    }))
    .sort((left, right) => left.code - right.code);
  return { toolkitVersion: formatVersion(version), runtimeStatuses };
}
