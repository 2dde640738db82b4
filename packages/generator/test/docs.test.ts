// Every block of code in the manual is built. A block whose first line names a file is saved under that name.
import { readFileSync, readdirSync } from 'node:fs';
import path from 'node:path';
import { packageRoot } from '@cuguard/core';
import { cuguard, needLibrary, run, scratch, succeed, toolkits } from '@cuguard/tools/testing';
import { describe, expect, test } from 'vitest';

const toolkit = toolkits().at(-1);
const CLEAN = { exit: 0, stderr: '' };
const pages = ['README.md', ...readdirSync(path.join(packageRoot, 'docs')).map((page) => `docs/${page}`)];

function blocksOf(page) {
  const text = readFileSync(path.join(packageRoot, page), 'utf8');
  return [...text.matchAll(/^```(cpp|c|jsonc|cmake)\n(.*?)^```/gms)].map(([, language, code], index) => {
    const usual = { cpp: `block${index}.cu`, c: `block${index}.c`, jsonc: 'cuguard.json', cmake: 'CMakeLists.txt' };
    return [/^\/\/ (\S+\.\w+)\n/.exec(code)?.[1] ?? usual[language], code];
  });
}

describe.for(pages.filter((page) => blocksOf(page).length > 0))('%s', (page) => {
  const blocks = blocksOf(page);
  const sources = {
    'src/ops.cu': '__global__ void k() {}',
    'src/main.cpp': '#include <cuguard/kernels/ops.hpp>\nint main() { cuguard::kernels::k({cuguard::over(0)}); }',
  };
  const cwd = scratch({ ...sources, 'cuguard.json': '{"kernels": ["src/*.cu"]}', ...Object.fromEntries(blocks) });

  test.for(blocks)('%s', ([file, code], context) => {
    expect(cuguard(['generate'], { cwd })).toMatchObject(CLEAN);
    for (const [, library] of code.matchAll(/cuguard\/api\/(\w+)/g)) needLibrary(context, toolkit, library);
    const strict = ['-Wall', '-Wextra', '-Werror'];
    if (file.endsWith('.cu')) {
      const flags = ['-std=c++17', '-Iinclude', '-Werror=all-warnings', `-Xcompiler=${strict}`];
      expect(run(toolkit.nvcc, [...flags, '-c', file], { cwd })).toMatchObject(CLEAN);
    } else if (/\.(c|cpp)$/.test(file)) {
      const standard = file.endsWith('.c') ? '-std=c99' : '-std=c++17';
      expect(
        run('gcc', [standard, ...strict, '-Iinclude', '-isystem', toolkit.include, '-c', file], { cwd }),
      ).toMatchObject(CLEAN);
    } else if (file === 'CMakeLists.txt') {
      const command = path.join(packageRoot, 'dist/cuguard.js');
      succeed('cmake', ['-B', 'build', '-DCMAKE_CUDA_ARCHITECTURES=75', `-DCUGUARD_EXECUTABLE=${command}`], { cwd });
      expect(succeed('cmake', ['--build', 'build'], { cwd }).stdout).toContain('Updating the headers');
    }
  });
});
