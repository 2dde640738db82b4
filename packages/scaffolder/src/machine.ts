import { existsSync } from 'node:fs';
import { DRIVER_FILES, whyNoToolkit } from '@cuguard/catalog';
import { ToolError, captureOutput } from '@cuguard/core';

export const requiresGpu = (): boolean => process.env.CUGUARD_REQUIRE_GPU === '1';

function mayHaveDriver(): boolean {
  if (DRIVER_FILES.some((file) => existsSync(file))) return true;
  try {
    // It also loads a driver that nothing has used since the machine started.
    captureOutput({ program: 'nvidia-smi', args: ['-L'] }, 'list the GPUs');
    return true;
  } catch (error) {
    if (error instanceof ToolError) return false;
    throw error;
  }
}

/** Why this machine evidently cannot build for a GPU and run on it, as sentences. Undefined if it is worth a try. */
export function whyNotGpu(): string | undefined {
  return whyNoToolkit() ?? (mayHaveDriver() ? undefined : 'This machine has no NVIDIA driver running.');
}
