// Compiles against the runtime as it lies in this package.
import path from 'node:path';
import { listFiles, runtimePath } from '@cuguard/core';
import { cudaInclude, run } from '@cuguard/tools/testing';

const toolkit = cudaInclude();

export const STRICT = ['-Wall', '-Wextra', '-Werror'];

/** Runs g++ with the runtime and the toolkit on its include path. */
export const gxx = (args, options) =>
  run('g++', ['-std=c++17', '-I', runtimePath('include'), '-isystem', toolkit, ...args], options);

/** The files of `include` and `src`, as paths in this package. */
export const sources = ['include', 'src'].flatMap((folder) =>
  listFiles(runtimePath(folder)).map((file) => path.join(folder, file)),
);
