import { ToolError } from '@cuguard/core';
import { adviceFor } from './advice/index.ts';
import { findHeaders, hasLibrary, readLibrary } from './headers.ts';
import { LIBRARIES, type LibraryDescription } from './libraries.ts';
import type { ApiFunction, LibraryModel, Status } from './model.ts';
import { readSnapshot } from './snapshot.ts';

export interface Library extends LibraryDescription {
  statuses: (Status & { advice: string | undefined })[];
  functions: ApiFunction[];
  /** False for one that is here only because another needs its statuses. */
  wanted: boolean;
}

export interface Catalog {
  /** The runtime is always the first. */
  libraries: Library[];
  /** The titles of those that the toolkit lacks, and that came from the snapshot instead. */
  notInToolkit: string[];
}

export interface CatalogOptions {
  /** By default, all. */
  libraries?: readonly string[] | undefined;
  /** A folder whose headers to read in place of the snapshot. It must have each library that is named. */
  toolkit?: string | undefined;
}

export async function loadCatalog({ libraries: names, toolkit }: CatalogOptions = {}): Promise<Catalog> {
  const wanted = LIBRARIES.filter(({ name }) => names?.includes(name) ?? true);
  const needed = new Set(['runtime', ...wanted.flatMap(({ name, statusesOf }) => [name, statusesOf])]);
  const source = toolkit === undefined ? undefined : findHeaders(toolkit);
  const catalog: Catalog = { libraries: [], notInToolkit: [] };

  for (const description of LIBRARIES.filter(({ name }) => needed.has(name))) {
    let model: LibraryModel;
    if (source && hasLibrary(source, description)) {
      model = await readLibrary(source, description);
    } else {
      if (source && names) {
        throw new ToolError(
          `${toolkit} has no ${description.headers[0]}. Install the headers of ${description.title}, or add their folder to CPATH.`,
        );
      }
      if (source) catalog.notInToolkit.push(description.title);
      model = readSnapshot(description.name);
    }
    const runtimeStatuses = catalog.libraries[0]?.statuses ?? [];
    catalog.libraries.push({
      ...description,
      statuses: model.statuses.map((status) => ({
        ...status,
        advice: adviceFor(description.name, status, runtimeStatuses),
      })),
      functions: model.functions,
      wanted: wanted.includes(description),
    });
  }
  return catalog;
}
