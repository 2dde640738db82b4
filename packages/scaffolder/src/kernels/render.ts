import path from 'node:path';
import type { OutputFile } from '@cuguard/core';
import { blankAllButCode } from '@cuguard/cuda-source';
import { withPrefix } from '@cuguard/generator';
import { type Layout, USUAL_LAYOUT } from '../layout.ts';
import { requireUsableName } from './name.ts';
import { PLACEHOLDER, readTemplate } from './template.ts';

/** What a kernel's header declares outside any namespace. */
export interface KernelGlobals {
  launcher: string;
  helpers: string[];
}

export interface RenderedKernel {
  header: OutputFile;
  test: OutputFile | undefined;
  /** What the tests of all kernels share, as far as this one needs it. */
  support: OutputFile[];
  globals: KernelGlobals;
}

/** What follows the placeholder in each global but the launcher, such as "_kernel". */
function endingsIn(code: string): string[] {
  return [...new Set(code.match(/(?<=\bNAME)_\w+/g))];
}

function templateParametersIn(code: string): string[] {
  const lists = code.match(/\btemplate\s*<[^>]*>/g) ?? [];
  return lists.flatMap((list) => list.match(/(?<=\w[\s.]+)\w+(?=\s*[,=>])/g) ?? []);
}

/** The name that a kernel takes if it is given none. */
export function defaultName(kernel: string): string {
  return kernel.replaceAll('-', '_');
}

/** A kernel template under a name. Fails if there is no such template, or if it would not compile with that name. */
export function renderKernel(
  kernel: string,
  name: string,
  prefix: string,
  layout: Layout = USUAL_LAYOUT,
  kernelTemplateDirs: string[] = [],
): RenderedKernel {
  const { header, test, support } = readTemplate(kernel, kernelTemplateDirs);
  const headerCode = blankAllButCode(header);
  requireUsableName(name, {
    prefix,
    endings: endingsIn(headerCode + blankAllButCode(test ?? '')),
    templateParameters: templateParametersIn(headerCode),
  });

  // In one pass, since the name may look like ours and the prefix like the placeholder.
  const fill = (text: string) =>
    text
      .split(PLACEHOLDER)
      .map((part) => withPrefix(part, prefix))
      .join(name);
  return {
    header: { path: path.join(layout.sourceDir, `${name}.cuh`), content: fill(header) },
    test: test === undefined ? undefined : { path: path.join(layout.testDir, `${name}_test.cu`), content: fill(test) },
    support: support.map(({ folder, file, text }) => ({
      path: path.join(layout[folder], file),
      content: withPrefix(text, prefix),
    })),
    globals: { launcher: name, helpers: endingsIn(headerCode).map((ending) => name + ending) },
  };
}
