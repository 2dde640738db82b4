import { existsSync } from 'node:fs';
import { beforeEach, expect, test } from 'vitest';
import { machine } from './machine.ts';
import { COMPILERS, newApp, presetsRun } from './new-support.ts';

beforeEach((context) => {
  const files = ['/dev/nvidiactl', '/proc/driver/nvidia', '/dev/dxg', '/dev/nvmap'];
  if (files.some((file) => existsSync(file))) context.skip("this machine's driver cannot be hidden");
});

test('the next steps are for the CPU backend', () => {
  expect(newApp(machine(...COMPILERS)).stdout).toContain(
    'no NVIDIA driver running.\nTo build and run it on the CPU backend:\n  cd app\n  cmake --preset cpu\n',
  );
});

test('--run spends no CUDA build', () => {
  expect(presetsRun({ driver: false })).toEqual([0, 'cpu']);
  expect(presetsRun({ driver: false, required: '1' })).toEqual([3]);
});
