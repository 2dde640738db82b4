import { readFileSync } from 'node:fs';
import path from 'node:path';
import { listFiles } from '@cuguard/core';
import { cuguard, needGpu, run, scratch, skipOrFail, succeed } from '@cuguard/tools/testing';
import { describe, expect, test } from 'vitest';
import { BUILD_TOOLS, machine } from './machine.ts';
import { COMPILERS, newProject, plantBadIndex } from './new-support.ts';

describe('without PyTorch', () => {
  const cwd = newProject('My Ops', 'torch-extension');
  const python = (code, env) => succeed('python3', ['-B', '-c', code], { cwd, env }).stdout;

  test('its Python compiles, and its headers are those that `generate` writes', () => {
    const files = listFiles(cwd).filter((file) => file.endsWith('.py'));
    expect(files).toEqual([
      'example.py',
      'my_ops/__init__.py',
      'my_ops/errors.py',
      'setup.py',
      'tests/test_operators.py',
    ]);
    python(`for file in ${JSON.stringify(files)}: compile(open(file).read(), file, "exec")`);
    expect(cuguard(['generate', '--check'], { cwd }).exit).toBe(0);
  });

  test('synchronize waits for every device that was used, and leaves the current one as it was', () => {
    const input = `#include "src/used_devices.hpp"
      static int current = 1;
      extern "C" cudaError_t __wrap_cudaGetDevice(int* device) { return *device = current, cudaSuccess; }
      extern "C" cudaError_t __wrap_cudaSetDevice(int device) { return current = device, cudaSuccess; }
      extern "C" cudaError_t __wrap_cudaDeviceSynchronize() { return printf("%d ", current), cudaSuccess; }
      int main() { used_devices::add(3), used_devices::add(0), used_devices::synchronize(), printf("on %d", current); }`;
    const folder = scratch({ 'main.cpp': input });
    const wraps = ['GetDevice', 'SetDevice', 'DeviceSynchronize'].map((name) => `-Xlinker=--wrap=cuda${name}`);
    succeed('nvcc', ['-std=c++17', '-I', cwd, '-I', `${cwd}/include`, ...wraps, 'main.cpp'], { cwd: folder });
    expect(succeed(`${folder}/a.out`, []).stdout).toBe('0 1 3 on 1');
  });

  test('setup.py names every source, and depends on the headers', () => {
    const PYTHONPATH = scratch({
      'setuptools.py': 'import json\ndef setup(ext_modules, cmdclass): print(json.dumps(ext_modules))',
      'torch/__init__.py': 'class version: cuda = "13.0"',
      'torch/utils/cpp_extension.py':
        'BuildExtension = object\ndef CUDAExtension(name, **rest): return dict(rest, name=name)',
    });
    expect(JSON.parse(python('import setup', { PYTHONPATH }))).toMatchObject([
      {
        name: 'my_ops._C',
        sources: [
          'include/cuguard/cuguard.cpp',
          'src/module.cpp',
          'src/row_sums.cu',
          'src/saxpy.cu',
          'src/strided_saxpy.cu',
        ],
        define_macros: [['CUGUARD_COMPILED', null]],
        depends: expect.arrayContaining(['src/tensors.hpp', 'include/cuguard/device.cuh']),
        include_dirs: [`${cwd}/include`],
      },
    ]);
  });

  test('its errors keep their class and fields when they are pickled, as between workers', () => {
    const code = `import pickle, sys; sys.path[0] = "my_ops"; import errors
e = pickle.loads(pickle.dumps(errors.from_report("text", "timeout", True, ("runtime", 1, "a"), ("f", 2), {"k": "v"})))
print(type(e).__name__, e, e.kind, e.status.code, e.location.line, e.facts)`;
    expect(python(code)).toBe("FatalCudaError text timeout 1 2 {'k': 'v'}\n");
  });

  test('--run tests its kernels on the CPU backend', () => {
    const args = ['new', 'ops', '--template', 'torch-extension', '--run'];
    const result = cuguard(args, { cwd: scratch(), env: machine(...BUILD_TOOLS, 'ctest') });
    expect(result).toMatchObject({ exit: 0, stdout: expect.stringMatching(/without PyTorch.*100% tests passed/s) });
    expect(result.output).not.toMatch(/warning/i);
  });

  test('--run on a GPU asks for PyTorch before it writes anything', () => {
    const [folder, env] = [scratch(), machine(...COMPILERS, 'driver')];
    env.PATH += `:${scratch({ python3: '#!/bin/sh\necho None' })}`;
    const result = cuguard(['new', 'ops', '--template', 'torch-extension', '--run'], { cwd: folder, env });
    expect(result).toMatchObject({ exit: 3, stderr: expect.stringContaining('no PyTorch with CUDA') });
    expect(listFiles(folder)).toEqual([]);
  });
});

describe('with PyTorch on a GPU', () => {
  const cwd = `${scratch()}/my work [é]/class`;
  const python = (...args) => run('python3', args, { cwd });
  const expectSuccess = ({ exit, output }) => expect(exit, output).toBe(0);
  let created;

  function needProject(context) {
    if (!created) needGpu(context, 'shared');
    skipOrFail(context, created || run('python3', ['-c', 'import torch']).exit === 0 ? '' : 'PyTorch is not installed');
    expectSuccess((created ??= cuguard(['new', cwd, '--template', 'torch-extension', '--run'])));
  }

  test('it builds, computes its result, and passes its tests', (context) => {
    needProject(context);
    expect(created.stdout).toContain('2 * 3 + 1 = 7: 1000000 of 1000000 elements are right');
    expect(created.output).not.toMatch(/(src|cuguard)\/.*warning/);
    const commands = JSON.parse(readFileSync(`${cwd}/build/torch/compile_commands.json`, 'utf8'));
    expect(commands.map(({ file }) => path.relative(cwd, file))).toEqual([
      'include/cuguard/cuguard.cpp',
      'src/module.cpp',
    ]);
    const tests = python('-m', 'pytest', '-q');
    expectSuccess(tests);
    expect(tests.stdout).not.toContain('skipped');
  });

  test('a bad index raises its report, even if PyTorch meets it first, and is printed if nothing asks', (context) => {
    needProject(context);
    const line = plantBadIndex(`${cwd}/src/saxpy.cu`);
    expectSuccess(python('setup.py', 'build_ext', '--inplace'));
    needGpu(context);
    const report = `cuguard: out-of-bounds access in kernel saxpy_kernel\n  index 1000000, size 1000000\n  at        ${cwd}/src/saxpy.cu:${line},`;
    expect(python('example.py')).toMatchObject({
      exit: 1,
      stderr: expect.stringContaining(`class_ops.errors.FatalCudaError: ${report}`),
    });

    const launch = 'import torch, class_ops as ops\nx = torch.ones(1000000, device="cuda")\ny = ops.saxpy(1.0, x, x)\n';
    const caught = python(
      '-c',
      `${launch}try: ops.synchronize()\nexcept ops.CudaError as e: print(e.kind, e.fatal, e.status.name, e.facts["line"])`,
    );
    expect(caught.stdout).toBe(`out_of_bounds True cudaErrorAssert ${line}\n`);
    expect(python('-c', `${launch}y.cpu()`)).toMatchObject({ exit: 1, stderr: expect.stringContaining(report) });
    expect(python('-c', launch)).toMatchObject({ exit: 1, stderr: expect.stringContaining(report) });
  });
});
