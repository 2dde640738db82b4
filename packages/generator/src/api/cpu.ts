// What the CPU backend takes from the catalog.
import type { Library } from '@cuguard/catalog';
import { type OutputFile, renderFolder, templatePath } from '@cuguard/core';
import type { Parameter } from '@cuguard/cuda-source';

/** The runtime's functions that a program can call on the CPU, as the backend's own source has them. */
function cpuFunctions(): Set<string> {
  const sources = renderFolder(templatePath('runtime/detail/cpu/runtime'));
  const offered = sources.flatMap(
    ({ content }) => content.match(/^namespace api \{$.*?^\}.*? namespace api$/gms) ?? [],
  );
  return new Set(offered.join().match(/(?<=^(?:inline )?cudaError_t )cuda\w+(?=\()/gm));
}

/** The runtime as the CPU backend has it, without the overloads that take a memory pool or a symbol's address. */
export function onCpu(runtime: Library): Library {
  const offered = cpuFunctions();
  const isGpuOnly = ({ type, name }: Parameter) =>
    type.includes('MemPool') || `${type}${name}` === 'const void* @symbol';
  const functions = runtime.functions
    .filter(({ name, parameters }) => offered.has(name) && !parameters.some(isGpuOnly))
    .map((each) => ({ ...each, nvccOnly: undefined }));
  return { ...runtime, headers: [], functions };
}

export function renderCpuTables(runtime: Library): OutputFile[] {
  const offered = cpuFunctions();
  const gpuOnly = new Set(runtime.functions.map(({ name }) => name).filter((name) => !offered.has(name)));
  return renderFolder(templatePath('generated/cpu'), { statuses: runtime.statuses, gpuOnly: [...gpuOnly] });
}
