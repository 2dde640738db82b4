// Reads a kernel template, ours or the user's.
import { existsSync, readdirSync } from 'node:fs';
import path from 'node:path';
import {
  InputError,
  SOURCE_FILE,
  TEMPLATE_HEADER,
  describeFile,
  describeKernelTemplates,
  findKernelTemplates,
  readText,
  templatePath,
} from '@cuguard/core';
import { blankAllButCode } from '@cuguard/cuda-source';
import { normalise } from '@cuguard/generator';
import type { Layout } from '../layout.ts';

export const PLACEHOLDER = /\bNAME(?![A-Za-z0-9])/;

const TEMPLATE_TEST = 'NAME_test.cu';

// Each may include those after it.
const SUPPORT = [
  { file: 'kernel_test.hpp', folder: 'testDir', ours: 'kernels' },
  { file: 'run_on_gpu.hpp', folder: 'sourceDir', ours: 'projects/shared/ctest/src' },
] as const;

export interface Template {
  header: string;
  test: string | undefined;
  support: { file: string; folder: keyof Layout; text: string }[];
}

const read = (file: string) => normalise(readText(file, 1));

/** The shared files that the texts include. One at the top of a folder of templates replaces ours. */
function supportFor(texts: string[], kernelTemplateDirs: string[]): Template['support'] {
  const support: Template['support'] = [];
  for (const { file, folder, ours } of SUPPORT) {
    if (![...texts, ...support.map(({ text }) => text)].some((text) => text.includes(`"${file}"`))) continue;
    const own = kernelTemplateDirs.map((each) => path.join(each, file)).find((each) => existsSync(each));
    support.push({ file, folder, text: read(own ?? templatePath(ours, file)) });
  }
  return support;
}

export function readTemplate(kernel: string, kernelTemplateDirs: string[]): Template {
  const folder = findKernelTemplates(kernelTemplateDirs).get(kernel);
  if (!folder) {
    throw new InputError(
      `there is no kernel named ${JSON.stringify(kernel)}. Choose from:\n${describeKernelTemplates(kernelTemplateDirs)}`,
    );
  }
  const malformed = (fault: string) =>
    new InputError(
      `the template ${describeFile(folder)} ${fault}. A template is a ${TEMPLATE_HEADER} and, if it has a test, a ` +
        `${TEMPLATE_TEST}, in which NAME stands for the kernel's name.`,
    );
  const files = readdirSync(folder).filter((file) => SOURCE_FILE.test(file) && !file.startsWith('.'));
  if (!files.includes(TEMPLATE_HEADER)) throw malformed(`has no ${TEMPLATE_HEADER}`);
  const stray = files.find((file) => file !== TEMPLATE_HEADER && file !== TEMPLATE_TEST);
  if (stray) throw malformed(`has ${stray}, which would be left behind`);
  const header = read(path.join(folder, TEMPLATE_HEADER));
  if (!PLACEHOLDER.test(blankAllButCode(header))) throw malformed(`never uses NAME in the code of its header`);
  const test = files.includes(TEMPLATE_TEST) ? read(path.join(folder, TEMPLATE_TEST)) : undefined;
  return { header, test, support: supportFor([header, test ?? ''], kernelTemplateDirs) };
}
