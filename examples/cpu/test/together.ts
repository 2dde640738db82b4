import { readFileSync } from 'node:fs';
import path from 'node:path';
import { templatePath } from '@cuguard/core';
import { scratch } from '@cuguard/tools/testing';

export const read = (...parts) => readFileSync(templatePath(...parts), 'utf8');
export const nameOf = (kernel) => kernel.replace('-', '_');
export const headerOf = (kernel) => read('kernels', kernel, 'NAME.cuh');

/** One file with the tests of several kernels, each [template, name, header]. Its argument names the one to run. */
export function together(kernels, support = read('kernels/kernel_test.hpp')) {
  const files = kernels.flatMap(([kernel, name, header = headerOf(kernel)]) => [
    [`${name}.cuh`, header.replaceAll('NAME', name)],
    [
      `${name}_test.cu`,
      read('kernels', kernel, 'NAME_test.cu').replaceAll('NAME', name).replace('int main(', `int ${name}_main(`),
    ],
  ]);
  const main = [
    ...kernels.map(([, name]) => `#include "${name}_test.cu"`),
    'int main(int argc, char** argv) {',
    ...kernels.map(
      ([, name]) => `  if (std::strcmp(argv[1], "${name}") == 0) return ${name}_main(argc - 1, argv + 1);`,
    ),
    '  return 64;\n}\n',
  ].join('\n');
  const shared = { 'kernel_test.hpp': support, 'run_on_gpu.hpp': read('projects/shared/ctest/src/run_on_gpu.hpp') };
  return path.join(scratch({ ...Object.fromEntries(files), ...shared, 'all.cu': main }), 'all.cu');
}
