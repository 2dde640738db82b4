import type { Signature } from '@cuguard/cuda-source';

/** The versions from `since` up to, but without, `before`. An absent bound is open. */
export interface Versions {
  since?: number;
  before?: number;
}

export interface Status extends Versions {
  name: string;
  code: number;
  /** Whether the context is lost, so that only a new process can go on. */
  fatal?: true;
}

/** A function that returns a status, under the name that programs call it by: cuMemAlloc, not cuMemAlloc_v2. */
export interface ApiFunction extends Signature, Versions {
  /** 0 if every version deprecates it. */
  deprecatedSince?: number;
  nvccOnly?: true | undefined;
  /** Its versioned name, where a program can turn off the macro that gives it `name`. */
  symbol?: string;
}

/** What one or more releases of a library's headers declare. */
export interface LibraryModel {
  /** The versions that were read, in ascending order. */
  versions: number[];
  /** By ascending code. Where names share a code, the first declared stands for it. */
  statuses: Status[];
  functions: ApiFunction[];
}

/** Undefined if no version is in both. */
export function intersect(left: Versions, right: Versions): Versions | undefined {
  const since = Math.max(left.since ?? 0, right.since ?? 0);
  const before = Math.min(left.before ?? Infinity, right.before ?? Infinity);
  return since < before ? { ...(since > 0 && { since }), ...(before < Infinity && { before }) } : undefined;
}

/** What makes two declarations the same function. Parameter names do not. */
export function identityOf({ name, parameters, templateParameters }: Signature): string {
  const types = [templateParameters ?? [], parameters].map((list) => list.map(({ type }) => type).join());
  return `${name}<${types.join('>(')})`.replace(/\b(struct|enum) |^const (?=\w+ @)|(?<=[(,])const (?=\w+ @[,)])/g, '');
}
