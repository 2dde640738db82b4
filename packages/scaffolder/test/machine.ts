// Environments that stand for machines with and without a toolkit or a driver.
import { findProgram } from '@cuguard/core';
import { onlyPrograms, scratch } from '@cuguard/tools/testing';

/** All that a build for the CPU backend needs. */
export const BUILD_TOOLS = ['cmake', 'make', 'sh', 'c++', 'as', 'ld', 'ar', 'ranlib', 'uname'];

/** A PATH with only these programs. "driver" is an nvidia-smi that succeeds, and lists the real GPUs or a made-up one. */
export function machine(...programs) {
  const env = onlyPrograms(...programs.filter((name) => name !== 'driver'));
  if (programs.includes('driver')) {
    const script = `#!/bin/sh\nsaid=$('${findProgram('nvidia-smi') ?? 'false'}' "$@" 2>&-) || said=7.5\necho "$said"\n`;
    env.PATH += `:${scratch({ 'nvidia-smi': script })}`;
  }
  return { ...env, CXX: '', CMAKE_GENERATOR: 'Unix Makefiles', CUGUARD_REQUIRE_GPU: '' };
}
