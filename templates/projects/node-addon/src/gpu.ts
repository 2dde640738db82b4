import { NoDeviceError, NoDriverError, OldDriverError } from './index.js';

/** Whether an error only says that this machine has no usable GPU. CUGUARD_REQUIRE_GPU=1 makes that a failure too. */
export function isLackOfGpu(error: unknown): boolean {
  const lacks = [NoDriverError, OldDriverError, NoDeviceError].some((kind) => error instanceof kind);
  return lacks && process.env.CUGUARD_REQUIRE_GPU !== '1';
}
