import type { Library } from '@cuguard/catalog';
import type { OutputFile } from '@cuguard/core';
import { renderNamed } from '../render-named.ts';
import { conditionFor } from './conditions.ts';
import { onCpu, renderCpuTables } from './cpu.ts';
import { renderOwners } from './owners.ts';
import { renderWrapper } from './wrappers.ts';

/** A status needs a version only where its number has had several names. */
function statusRows(library: Library) {
  return library.statuses.map((status) => ({
    ...status,
    fatal: status.fatal ?? false,
    condition: library.statuses.some(({ code, name }) => code === status.code && name !== status.name)
      ? conditionFor(library, status)
      : '',
  }));
}

export function renderLibrary(library: Library): OutputFile[] {
  const { name, statusesOf, nameFunction, explain, wanted } = library;
  const isRuntime = name === 'runtime'; // whose checks are the fixed ones in check.hpp and check.h
  const data = {
    ...library,
    isRuntime,
    nameFunction,
    explain,
    statusesOf: isRuntime ? undefined : (statusesOf ?? name),
  };
  const files = statusesOf ? [] : renderNamed('status-table', name, { ...data, statuses: statusRows(library) });
  if (!statusesOf && !isRuntime) files.push(...renderNamed('status-checks', name, data));
  const renderApi = (offered: Library, forGpu: boolean) => {
    const wrappers = offered.functions.map((each) => renderWrapper(offered, each)).join('\n\n');
    return renderNamed('library', name, {
      ...data,
      ...offered,
      ...renderOwners(offered),
      wrappers,
      forGpu,
      statusesOf: data.statusesOf,
    });
  };
  if (wanted) files.push(...renderApi(library, true));
  if (isRuntime) files.push(...renderCpuTables(library));
  if (isRuntime && wanted) {
    const header = renderApi(onCpu(library), false).filter(({ path }) => path.endsWith('.hpp'));
    files.push(
      ...header.map(({ content }) => ({
        path: 'detail/cpu/checked_runtime.hpp',
        content: content.replaceAll('#include "../', '#include "../../'),
      })),
    );
  }
  return files;
}
