import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { kernelTemplates } from '@cuguard/core';
import { generated, run, scratch, succeed } from '@cuguard/tools/testing';
import { expect, test } from 'vitest';
import { whyUnusable } from '../src/kernels/name.ts';
import { defaultName, renderKernel } from '../src/kernels/render.ts';

const CONTEXT = { prefix: 'cuguard', endings: [], templateParameters: [] };

test.for([
  ['', 'is empty. Choose another.'],
  ['x'.repeat(65), 'is longer than 64 characters'],
  ['../up', 'Try up.'],
  ['café.cuh', 'Try cafe.'],
  ['2d', 'cannot start with a digit. Try my_2d.'],
  ['_Sum', 'is reserved in C++'],
  ['a__b', 'Try a_b.'],
  ['sum_', 'ends in an underscore'],
  ['class', 'is a keyword of C++. Try my_class.'],
  ['xor', 'is a keyword'],
  ['main', 'entry point'],
  ['std', 'is a namespace'],
  ['thrust', 'is a namespace'],
  ['acme', 'generated headers'],
  ['cuguard', 'generated headers'],
  ['acme_result', 'generated headers'],
  ['ACME_CHECK', 'generated headers'],
  ['kernel_test', "kernels' tests"],
  ['run_on_gpu', "kernels' tests"],
  ['backend_name', "kernels' tests"],
  ['threadIdx', 'built-in variable'],
  ['float4', 'type of CUDA'],
  ['cudaSuccess', "CUDA's own names"],
  ['assert', 'macro of the C library'],
  ['EOF', 'macro of the C library. Try eof.'],
  ['size_t', 'ends in _t, which is reserved for the types of the C library. Try size_t_op.'],
  ['linux', 'the compiler defines'],
  ['timespec', 'type of the C library'],
  ['optarg', 'variable of the C library'],
  ['INT_MAX', 'Try int_max.'],
  ['T', 'template parameter'],
  ['SYS', 'would give the name SYS_'],
])('the name %j is refused', ([name, message]) => {
  expect(() => renderKernel('reduce', name, 'acme')).toThrow(message);
});

test.for(['select', 'exp', 'index', 'GEMM', 'rowSum', 'acme_sum', 'NAME', 'x'.repeat(64)])('%s is accepted', (name) => {
  expect(renderKernel('reduce', name, 'acme').test.content).toContain(`::${name}<`);
});

test.for(kernelTemplates())('%s can take its own name, and keeps no placeholder', (kernel) => {
  const { header, test, globals } = renderKernel(kernel, defaultName(kernel), 'cuguard');
  expect(header.content + test.content).not.toContain('NAME');
  expect(globals.helpers).toContain(`${defaultName(kernel)}_kernel`);
});

test("every word in the tests' headers is either refused or can name a function template", () => {
  const kernels = kernelTemplates().map((kernel) => renderKernel(kernel, 'any', 'cuguard'));
  const texts = kernels.flatMap(({ header, test }) => [header.content, test.content]);
  const includes = [...new Set(texts.join('').match(/^#include <.*/gm)), '#include "kernel_test.hpp"'].join('\n');
  const support = kernels[0].support.map((file) => [path.basename(file.path), file.content]);
  const cwd = scratch({ ...Object.fromEntries(support), 'all.cu': includes });
  const flags = ['-std=c++17', '-I', generated('--libraries', 'runtime'), 'all.cu'];

  // -dD keeps the definitions of macros.
  const { stdout } = succeed('nvcc', [...flags, '-E', '-Xcompiler=-dD'], { cwd, maxBuffer: 2 ** 28 });
  const accepted = [...new Set(stdout.match(/\w+/g))].filter((word) => !whyUnusable(word, CONTEXT));
  expect(accepted).toEqual(expect.arrayContaining(['select', 'exp', 'index']));

  const declare = (name) =>
    `#ifdef ${name}\n#error ${name} is a macro\n#endif\ntemplate <class T_> void ${name}(cuguard::span<T_>);`;
  writeFileSync(path.join(cwd, 'all.cu'), [includes, ...accepted.map(declare), ''].join('\n'));
  expect(run('nvcc', [...flags, '--cuda'], { cwd })).toMatchObject({ exit: 0, stderr: '' });
});
