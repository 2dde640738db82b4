// CI has no PyTorch, so a stand-in prints what setup.py asks for, and nvcc is given that directly.
import { rmSync } from 'node:fs';
import { listFiles } from '@cuguard/core';
import { scratch, succeed } from '@cuguard/tools/testing';
import { expect, test } from 'vitest';
import { addNestedSources, expectNestedSourcesIn, newProject } from './new-support.ts';

const cwd = newProject('ops', 'torch-extension');
for (const file of listFiles(`${cwd}/src`)) if (file.endsWith('.cu')) rmSync(`${cwd}/src/${file}`); // to save time
addNestedSources(cwd);

test('setup.py finds the sources in subfolders, and its flags compile their extended lambdas', () => {
  const PYTHONPATH = scratch({
    'setuptools.py': 'import json\ndef setup(ext_modules, cmdclass): print(json.dumps(ext_modules[0]))',
    'torch/__init__.py': 'class version: cuda = "13.0"',
    'torch/utils/cpp_extension.py': 'BuildExtension = object\ndef CUDAExtension(name, **rest): return rest',
  });
  const extension = JSON.parse(succeed('python3', ['-B', 'setup.py'], { cwd, env: { PYTHONPATH } }).stdout);
  const sources = extension.sources.filter((file) => file.endsWith('.cu'));
  expect(sources).toEqual(['src/audio/ops.cu', 'src/video/filters/ops.cu']);
  expect(extension.depends).toEqual(expect.arrayContaining(sources));
  succeed('nvcc', [...extension.extra_compile_args.nvcc, '-c', sources[0], '-o', 'ops.o'], { cwd });
});

test('its CMakeLists.txt builds them too', () => {
  succeed('cmake', ['--preset', 'default', '-G', 'Unix Makefiles', '-DCMAKE_CUDA_ARCHITECTURES=75'], { cwd });
  const objects = ['audio', 'video/filters'].map((folder) => `src/${folder}/ops.cu.o`);
  succeed('cmake', ['--build', 'build/default', '--target', ...objects], { cwd });
  expectNestedSourcesIn(...objects.map((file) => `${cwd}/build/default/CMakeFiles/kernels.dir/${file}`));
});
