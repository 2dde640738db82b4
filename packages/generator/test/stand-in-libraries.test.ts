// Checked functions and owners against stand-ins for the libraries, which can give any status on demand.
import path from 'node:path';
import { packageRoot } from '@cuguard/core';
import { generated, needLibrary, run, scratch, succeed, toolkits } from '@cuguard/tools/testing';
import { expect, test } from 'vitest';

const toolkit = toolkits().at(-1);
const include = generated('--libraries', 'nccl,cusparse,nvml');

function runProgram(context, name) {
  needLibrary(context, toolkit, name);
  const cwd = scratch();
  const paths = ['-I', include, '-I', path.join(packageRoot, 'examples/support'), '-isystem', toolkit.include];
  const source = path.join(import.meta.dirname, `stand-ins/${name}.cpp`);
  succeed('g++', ['-std=c++17', '-Wall', '-Wextra', '-Werror', '-Wno-deprecated-declarations', ...paths, source], {
    cwd,
  });
  return run(path.join(cwd, 'a.out'), []);
}

test.for(['cusparse', 'nvml'])('%s: an answer is returned, and a failure is thrown', (name, context) => {
  expect(runProgram(context, name)).toMatchObject({ exit: 0, output: '' });
});

test('nccl: an owner aborts a communicator that has failed, and destroys a healthy one', (context) => {
  expect(runProgram(context, 'nccl')).toMatchObject({
    exit: 0,
    stdout: '',
    stderr: expect.stringMatching(
      /^cuguard: the release of a communicator, .* returned ncclRemoteError \(6\)\n( {2}.*\n)+$/,
    ),
  });
});
