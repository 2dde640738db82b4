import { loadCatalog } from '@cuguard/catalog';
import type { OutputFile } from '@cuguard/core';
import { renderHeaders } from './headers.ts';
import { type KernelOutput, renderKernels } from './kernels/index.ts';
import { renderNodeBindings } from './node/index.ts';
import { type Job, planJob } from './options.ts';

/** Every file that belongs in the job's folder. */
export async function renderAll(job: Job): Promise<Omit<KernelOutput, 'launchers'>> {
  const catalog = await loadCatalog(job);
  const { launchers, files, warnings, ...found } = await renderKernels({ ...job, files: job.kernels });
  if (job.bindings?.includes('node')) {
    const bindings = await renderNodeBindings(launchers, job.prefix);
    files.push(...bindings.files);
    warnings.push(...bindings.warnings);
  }
  if (catalog.notInToolkit.length > 0) {
    warnings.push({
      message: `${job.toolkit} has no headers for ${catalog.notInToolkit.join(', ')}, so the snapshot stood in for those`,
    });
  }
  return { ...found, warnings, files: renderHeaders(catalog, job, files) };
}

/** The same for the cuguard.json in a folder. */
export async function renderProject(folder: string): Promise<OutputFile[]> {
  return (await renderAll(await planJob(folder, undefined, {}, String))).files;
}
