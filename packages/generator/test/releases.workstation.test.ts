// The public headers against the headers of every CUDA release that the snapshot knows. These need no nvcc.
import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { LIBRARIES } from '@cuguard/catalog';
import { packageRoot } from '@cuguard/core';
import { generated, run, scratch, succeed } from '@cuguard/tools/testing';
import { describe, expect, test } from 'vitest';

const releases = readFileSync(path.join(packageRoot, 'tools/cuda-releases.txt'), 'utf8').match(/^\d+\.\d+/gm);
const installed = process.env.CUGUARD_TEST_HEADERS?.split(':');
const include = generated();

function headersOf(context, release) {
  if (!installed) context.skip('CUGUARD_TEST_HEADERS is not set; see tools/install-cuda');
  return path.join(
    installed.find((folder) => folder.endsWith(`-${release}`)),
    'targets/x86_64-linux/include',
  );
}

const compile = (compiler, headers, input, ...flags) =>
  run(compiler, ['-Wall', '-Wextra', '-Werror', '-I', include, '-isystem', headers, ...flags, '-'], {
    input,
    maxBuffer: 1e8,
  });

// Templates are compiled only where they are used.
const USES = `#include <chrono>
  #include <cuguard/graph.hpp>
  #include <cuguard/recovery.hpp>
  using namespace cuguard;
  void kernel(span<int>);
  void use(stream& s, event& e, graph_exec& replay) {
    device_buffer<int> device(1);
    pinned_buffer<int> pinned(1);
    const launch_scope scope(s);
    launch(kernel, {over(1), cooperative()}, device);
    CUGUARD_LAUNCH(kernel(device));
    replay.set_kernel(nullptr, kernel, {over(1)}, device);
    device.copy_to(pinned);
    s.synchronize(std::chrono::seconds(1));
    e.synchronize(std::chrono::seconds(1));
    CUGUARD_CHECK(cudaSuccess);
  }`;

describe.for(releases)('CUDA %s', (release) => {
  test('every public header passes a syntax check, as C++ and as C', (context) => {
    const headers = headersOf(context, release);
    const names = LIBRARIES.filter((each) => existsSync(path.join(headers, each.headers[0]))).map(({ name }) => name);
    expect(names).toEqual(expect.arrayContaining(['runtime', 'driver', 'cublas']));
    const includes = (ending) => names.map((name) => `#include <cuguard/api/${name}.${ending}>\n`).join('');
    const clean = { exit: 0, stderr: '' };
    expect(compile('g++', headers, includes('hpp') + USES, '-std=c++17', '-fsyntax-only', '-xc++')).toMatchObject(
      clean,
    );
    expect(compile('gcc', headers, includes('h'), '-std=c99', '-fsyntax-only', '-xc')).toMatchObject(clean);
  });

  // A library may be loaded beside an older runtime than it was built with, as a PyTorch extension is.
  const oldest = releases.find((each) => parseInt(each) === parseInt(release));
  test(`nothing is imported that the runtime of ${oldest} lacks`, (context) => {
    const object = path.join(scratch(), 'unit.o');
    const flags = ['-std=c++17', '-fkeep-inline-functions', '-c', '-o', object, '-xc++'];
    expect(compile('g++', headersOf(context, release), USES, ...flags)).toMatchObject({ exit: 0 });
    const imported = succeed('nm', ['-u', object]).stdout.match(/(?<= U )cu\w+/g);
    const { stdout } = compile('gcc', headersOf(context, oldest), '#include <cuda_runtime_api.h>', '-E', '-xc');
    expect(imported).toContain('cudaLaunchKernel');
    expect(imported.filter((name) => !stdout.includes(` ${name}(`))).toEqual([]);
  });
});
