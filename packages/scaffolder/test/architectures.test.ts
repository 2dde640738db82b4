import { templatePath } from '@cuguard/core';
import { scratch, succeed } from '@cuguard/tools/testing';
import { expect, test } from 'vitest';

const NO_GPU = 'echo "NVIDIA-SMI has failed, code 90"; exit 9';

function choose(nvidiaSmi, { args = [], env = {} } = {}) {
  const cwd = scratch({
    'nvidia-smi': `#!/bin/sh\n${nvidiaSmi}\n`,
    nvcc: '#!/bin/sh\nprintf "sm_75\\nsm_86\\nsm_90\\nsm_120\\n"\n',
    'CMakeLists.txt': `cmake_minimum_required(VERSION 3.24)
      include("${templatePath('projects/shared/all/cmake/architectures.cmake')}")
      project(test NONE)
      set(CMAKE_CUDA_COMPILER "\${PROJECT_SOURCE_DIR}/nvcc")
      choose_cuda_architectures(FALLBACK all-major)`,
  });
  const PATH = `${cwd}:${process.env.PATH}`;
  return succeed('cmake', ['-B', 'build', ...args], { cwd, env: { PATH, CUDAARCHS: '', ...env } }).output;
}

test.for([
  ['one GPU', 'echo 9.0', '90'],
  ['several GPUs', 'printf "8.6\\n12.0\\n8.6\\n"', '86;120'],
  ['no driver', NO_GPU, 'all-major'],
  ['no GPU', 'true', 'all-major'],
])('with %s', ([, nvidiaSmi, chosen]) => {
  const output = choose(nvidiaSmi);
  expect(output).toContain(`CUDA architectures: ${chosen}\n`);
  expect(output).not.toContain('Warning');
});

test('a GPU that nvcc does not know gets a warning, and the fallback', () => {
  const output = choose('echo 7.0');
  expect(output).toContain('architecture 70');
  expect(output).toContain('CUDA architectures: all-major');
});

test("the user's choice stands", () => {
  expect(choose('echo 9.0', { args: ['-DCMAKE_CUDA_ARCHITECTURES=75'] })).toContain('CUDA architectures: 75\n');
  expect(choose('echo 9.0', { env: { CUDAARCHS: '75' } })).not.toContain('CUDA architectures: 90');
});
