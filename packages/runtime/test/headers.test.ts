// Each file includes what it needs.
import { runtimePath } from '@cuguard/core';
import { expect, test } from 'vitest';
import { STRICT, gxx, sources } from './support.ts';

// Those of one library or one backend are compiled with its generated header, or by the backend's own tests.
const general = sources.filter(
  (file) => /\.(hpp|cuh|ipp)$/.test(file) && !/nccl|cudnn|nvrtc|\/cpu_\w+\.hpp/.test(file),
);

test.for(general)('%s stands alone', (file) => {
  // A source may call a function that another source defines, which the compiler would warn of.
  const flags = file.endsWith('.ipp') ? ['-w'] : ['-DCUGUARD_COMPILED', ...STRICT];
  const input = `#include "${runtimePath(file)}"`;
  expect(gxx([...flags, '-fsyntax-only', '-xc++', '-'], { input })).toMatchObject({ exit: 0, stderr: '' });
});
