// Pairs the functions that create a handle with the one that destroys it.
import type { Parameter } from '@cuguard/cuda-source';
import { DEFAULT_CREATORS, DEFAULT_DESTROYERS, type LibraryDescription } from './libraries.ts';
import { type ApiFunction, type Versions, intersect } from './model.ts';

export interface Creator extends ApiFunction {
  /** The parameter through which the handle comes back. */
  result: Parameter;
}

export interface Owner extends Versions {
  handle: string;
  destroyer: string;
  /** Whether the destroyer takes the handle's address. */
  byAddress: boolean;
  creators: Creator[];
}

/** The type's name, if a parameter is of a named type (`stars` 0) or points to one that it may change (1). */
function namedType({ type }: Parameter, stars: 0 | 1): string | undefined {
  return (stars ? /^(\w+)\* @$/ : /^(?:const )?(\w+) @$/).exec(type)?.[1];
}

// cuSPARSE destroys a descriptor, and its read-only twin, through the read-only type.
const familyOf = (type: string) => type.replace(/Const(?=[A-Z])/, '');

export function isCreator({ name }: ApiFunction, library: LibraryDescription): boolean {
  return (library.creators ?? DEFAULT_CREATORS).test(name);
}

export function isDestroyer({ name }: ApiFunction, library: LibraryDescription): boolean {
  return (library.destroyers ?? DEFAULT_DESTROYERS).test(name);
}

function hull(all: Versions[]): Versions {
  const since = Math.min(...all.map((each) => each.since ?? 0));
  return intersect({ since, before: Math.max(...all.map((each) => each.before ?? Infinity)) }, {}) ?? {};
}

export function findOwners(library: LibraryDescription, functions: ApiFunction[]): Owner[] {
  const creators = functions.filter((each) => !each.templateParameters && isCreator(each, library));
  // Where several functions destroy one type, such as ncclCommAbort and ncclCommDestroy, the ordinary one goes first.
  const destroyers = functions
    .filter((each) => each.parameters.length === 1 && isDestroyer(each, library))
    .sort((left, right) => Number(DEFAULT_DESTROYERS.test(right.name)) - Number(DEFAULT_DESTROYERS.test(left.name)));

  const owners: Owner[] = [];
  for (const destroyer of destroyers) {
    const [parameter] = destroyer.parameters as [Parameter];
    const taken = namedType(parameter, 0) ?? namedType(parameter, 1);
    if (taken === undefined || taken === 'void') continue;
    const byHandle = new Map<string, Creator[]>();
    for (const creator of creators) {
      const results = creator.parameters.filter((each) => familyOf(namedType(each, 1) ?? '') === familyOf(taken));
      const [result] = results;
      const versions = intersect(creator, destroyer);
      if (!result || results.length > 1 || !versions) continue;
      const handle = namedType(result, 1) ?? '';
      byHandle.set(handle, [...(byHandle.get(handle) ?? []), { ...creator, ...versions, result }]);
    }
    for (const [handle, found] of byHandle) {
      const owner = {
        handle,
        destroyer: destroyer.name,
        byAddress: !namedType(parameter, 0),
        creators: found,
        ...hull(found),
      };
      if (!owners.some((other) => other.handle === handle && intersect(other, owner))) owners.push(owner);
    }
  }
  return owners;
}
