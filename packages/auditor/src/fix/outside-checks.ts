// Checks that the repository does not define, such as PyTorch's.
import type { Condition } from '@cuguard/cuda-source';
import type { Unit } from '../project/project.ts';
import { lacking } from './include-planner.ts';
import type { OwnCheck } from './own-check.ts';

const C10 = 'c10/cuda/CUDAException.h';
const ATEN = 'ATen/cuda/Exceptions.h';

/** What each is for, and its header. */
export const TORCH_CHECKS = new Map([
  ['C10_CUDA_CHECK', { role: 'runtime', header: C10 }],
  ['C10_CUDA_KERNEL_LAUNCH_CHECK', { role: 'launch', header: C10 }],
  ['AT_CUDA_CHECK', { role: 'runtime', header: ATEN }],
  ['AT_CUDA_DRIVER_CHECK', { role: 'driver', header: ATEN }],
  ['AT_CUDNN_CHECK', { role: 'cudnn', header: ATEN }],
  ['TORCH_CUDABLAS_CHECK', { role: 'cublas', header: ATEN }],
  ['TORCH_CUDASPARSE_CHECK', { role: 'cusparse', header: ATEN }],
  ['TORCH_CUSOLVER_CHECK', { role: 'cusolver', header: ATEN }],
]);

/** The repository's files, and the outside headers, that every build has read when it comes to an offset. */
function seenAt({ project, source }: Unit, offset: number): { files: Set<string>; headers: string[] } {
  const ofSite: Condition[] = source.code.branches.conditionsAt(offset);
  const [files, headers] = [new Set([source.path]), [] as string[]];
  for (const file of files) {
    for (const each of project.includes.from(file)) {
      const conditions = project.source(file).code.branches.conditionsAt(each.offset);
      if (lacking(conditions, ofSite).length > 0 || (file === source.path && each.offset > offset)) continue;
      if (each.file) files.add(each.file);
      else headers.push(each.path);
    }
  }
  return { files, headers };
}

/** The header to include for a site, if it needs one. A string says why the check cannot be used there. */
export function headerOfOutside(unit: Unit, check: OwnCheck, offset: number): { header?: string } | string {
  const { project, source } = unit;
  const { name, spelled } = check;
  const { files, headers } = seenAt(unit, offset);
  const header = check.header ?? TORCH_CHECKS.get(name)?.header;
  const isUsed = project.mentioners(name).some(({ file, kind }) => files.has(file) && kind !== 'macro');
  if (isUsed || (header !== undefined && headers.includes(header))) return {};
  if (!header) return `this file does not use ${spelled} yet; name its header, as in --macro ${spelled}@HEADER`;
  if (check.header) return { header };
  // Only an extension for CUDA links the library behind these, and one for the stable ABI may not use it.
  const torch = headers.filter((each) => /^(?:c10|ATen|torch)\/(?!csrc\/stable|headeronly)/.test(each));
  const isForCuda = /\.cuh?$/.test(source.path) ? torch.length > 0 : torch.some((each) => each.includes('/cuda/'));
  return isForCuda
    ? { header }
    : `this file may be built without PyTorch; if it never is, give --macro ${spelled}@${header}`;
}
