import { brokenCheck } from './broken-check.ts';
import { divergentBarrier } from './divergent-barrier.ts';
import { escapedAddress } from './escaped-address.ts';
import { swappedLaunchConfig } from './swapped-launch-config.ts';
import { syncInCapture } from './sync-in-capture.ts';
import { uncheckedCall } from './unchecked-call.ts';
import { uncheckedLaunch } from './unchecked-launch.ts';
import { unguardedIndex } from './unguarded-index.ts';

export const RULES = [
  uncheckedCall,
  uncheckedLaunch,
  brokenCheck,
  unguardedIndex,
  escapedAddress,
  divergentBarrier,
  swappedLaunchConfig,
  syncInCapture,
];

export const isRule = (name: string): boolean => RULES.some(({ id }) => id === name);
