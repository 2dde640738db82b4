import { readFileSync } from 'node:fs';
import { InputError, type OutputFile, describeKernelTemplates, kernelTemplates, templatePath } from '@cuguard/core';
import { blankAllButCode } from '@cuguard/cuda-source';
import { withPrefix } from '@cuguard/generator';
import { requireUsableName } from './name.ts';

const PLACEHOLDER = /\bNAME(?![A-Za-z0-9])/;

/** What a kernel's header declares outside any namespace. */
export interface KernelGlobals {
  launcher: string;
  helpers: string[];
}

export interface RenderedKernel {
  header: OutputFile;
  test: OutputFile;
  globals: KernelGlobals;
}

const read = (...parts: string[]) => readFileSync(templatePath(...parts), 'utf8');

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
export function renderKernel(kernel: string, name: string, prefix: string): RenderedKernel {
  if (!kernelTemplates().includes(kernel)) {
    throw new InputError(
      `there is no kernel named ${JSON.stringify(kernel)}. Choose from:\n${describeKernelTemplates()}`,
    );
  }
  const [header, test] = [read('kernels', kernel, 'NAME.cuh'), read('kernels', kernel, 'NAME_test.cu')];
  const headerCode = blankAllButCode(header);
  requireUsableName(name, {
    prefix,
    endings: endingsIn(headerCode + blankAllButCode(test)),
    templateParameters: templateParametersIn(headerCode),
  });

  // In one pass, since the name may look like ours and the prefix like the placeholder.
  const fill = (text: string) =>
    text
      .split(PLACEHOLDER)
      .map((part) => withPrefix(part, prefix))
      .join(name);
  return {
    header: { path: `src/${name}.cuh`, content: fill(header) },
    test: { path: `tests/${name}_test.cu`, content: fill(test) },
    globals: { launcher: name, helpers: endingsIn(headerCode).map((ending) => name + ending) },
  };
}

/** The files that the tests of all kernels share. */
export function renderSupport(prefix: string): OutputFile[] {
  return [
    { path: 'src/run_on_gpu.hpp', content: withPrefix(read('projects/app/src/run_on_gpu.hpp'), prefix) },
    { path: 'tests/kernel_test.hpp', content: withPrefix(read('kernels/kernel_test.hpp'), prefix) },
  ];
}
