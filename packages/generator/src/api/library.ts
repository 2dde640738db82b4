import type { Library } from '@cuguard/catalog';
import type { OutputFile } from '@cuguard/core';
import { renderNamed } from '../render-named.ts';
import { conditionFor } from './conditions.ts';
import { onCpu } from './cpu.ts';
import { renderOwners } from './owners.ts';
import { renderWrapper } from './wrappers.ts';

/** A status needs a version only where its number has had several names. */
export function statusRows(library: Library) {
  return library.statuses.map((status) => ({
    ...status,
    fatal: status.fatal ?? false,
    condition: library.statuses.some(({ code, name }) => code === status.code && name !== status.name)
      ? conditionFor(library, status)
      : '',
  }));
}

export function renderStatusTable(library: Library): OutputFile[] {
  const files = renderNamed('status-table', library.name, { ...library, statuses: statusRows(library) });
  return files.map((file) => ({ ...file, path: `detail/failure/${file.path}` }));
}

const renderFunctions = (library: Library) => ({
  ...renderOwners(library),
  wrappers: library.functions.map((each) => renderWrapper(library, each)).join('\n\n'),
});

/** A library's headers, with their paths below include/cuguard in the runtime's sources. */
export function renderLibrary(library: Library): OutputFile[] {
  const { name, statusesOf, nameFunction, explain, hasOwnerHeader, wanted } = library;
  const isRuntime = name === 'runtime'; // whose checks are the fixed ones in check.hpp and check.h
  const data = {
    ...library,
    isRuntime,
    nameFunction,
    explain,
    hasOwnerHeader,
    statusesOf: isRuntime ? undefined : (statusesOf ?? name),
  };
  const files = statusesOf || isRuntime ? [] : [...renderStatusTable(library), ...renderNamed('statuses', name, data)];
  if (!wanted) return files;

  const backends = [{ isGpu: true, ...renderFunctions(library) }];
  if (isRuntime) backends.push({ isGpu: false, ...renderFunctions(onCpu(library)) });
  return [...files, ...renderNamed('library', name, { ...data, backends })];
}
