// The builds that compile a file without cuguard's headers: its users', one for AMD's GPUs, and PyTorch's load().
import path from 'node:path';
import { describeFile } from '@cuguard/core';
import { oncePer } from '../maps.ts';
import type { Project, Unit } from '../project/project.ts';
import type { Definition } from '../project/summary.ts';
import type { Layout } from './layout.ts';

const SOURCE = /\.(?:cu|c|cc|cpp|cxx|c\+\+)$/i;
const PORT_HEADER = /^(?:hip\/|(?:hip|roc)blas|musa)/;
const PORT_CONDITION = /^(?:\w*_)?(?:HIP|HIPCC|ROCM|MUSA)(?:_\w*)?$/;

/** A file, and those that include it at any depth. */
export function withIncluders({ includes }: Project, file: string): Set<string> {
  const files = new Set([file]);
  for (const each of files) for (const { includer } of includes.of(each)) files.add(includer);
  return files;
}

/** The files that are compiled along with this one, in any unit that includes it. */
export const companionsOf = oncePer(
  ({ source }: Unit) => source,
  ({ project, source }) => {
    const files = withIncluders(project, source.path);
    for (const each of files) for (const { file } of project.includes.from(each)) if (file) files.add(file);
    return [...files];
  },
);

/** As "#define cudaFree hipFree" is. */
export const renamesForPort = ({ name, forwards }: Definition): boolean =>
  /^(?:cu|nccl)/.test(name) && /^(?:hip|roc|mu|rccl)/.test(forwards?.name ?? '');

const speaksOfPort = oncePer(
  ([project, file]: [Project, string]) => project.summaries.get(file) ?? project,
  ([project, file]) => {
    const { directives, includes } = project.source(file).code;
    return (
      includes.some((each) => PORT_HEADER.test(each.path)) ||
      directives.some(({ name, words }) => /^(?:el)?if/.test(name) && words.some((word) => PORT_CONDITION.test(word)))
    );
  },
);

/** Completes "since ...". A header is public if a public one includes it. */
export function whyPublic({ project, source }: Unit, layout: Layout): string | undefined {
  const headers = [...withIncluders(project, source.path)].filter((file) => !SOURCE.test(file));
  return headers.map((file) => layout.whyPublic(file)).find(Boolean);
}

/** Why some build of this file would not find our headers, or could not compile them. */
export function whyBuiltElsewhere(unit: Unit, layout: Layout, prefix: string): string | undefined {
  const { project, source } = unit;
  const instead = 'Use --macro with a check of your own';
  const port = companionsOf(unit).find((file) => speaksOfPort([project, file])) ?? layout.hipifierOf(source.path);
  if (port) return `${path.basename(port)} shows that it is also built for HIP, and the checks need CUDA. ${instead}`;
  const spelled = new RegExp(`^${prefix}/`);
  if (project.includes.from(source.path).some((each) => spelled.test(each.path))) return undefined;

  const files = [...withIncluders(project, source.path)];
  const separate = files.map((file) => layout.separateProjectOf(file)).find(Boolean);
  if (separate) return `${describeFile(separate)} is a project of its own, whose build lacks the headers. ${instead}`;
  const loader = files.map((file) => layout.loaderOf(file, prefix)).find(Boolean);
  if (loader) return `load() in ${describeFile(loader)} may build it without the headers. Use --macro C10_CUDA_CHECK`;
  const reason = whyPublic(unit, layout);
  return reason && `this header is public, since ${reason}, and its users lack ours. ${instead}`;
}
