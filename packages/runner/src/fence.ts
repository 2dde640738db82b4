// What a run under --fence leaves in its folder.
import { copyFileSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { type Fence, type FenceMode, examineDamage } from '@cuguard/postmortem';
import { POOLS_SCRIPT } from '@cuguard/preload';
import type { RunFolder } from './folder.ts';

/** A row of a tally is a name, a count and a number of bytes, as packages/preload/native/fence/tally.c has them. */
const [NAME_SIZE, ROW_SIZE] = [16, 32];

export function prepareFence(folder: RunFolder): void {
  copyFileSync(POOLS_SCRIPT, path.join(folder.path, path.basename(POOLS_SCRIPT)));
}

/** The sums over all processes. */
function totalsIn(folder: RunFolder): Fence['totals'] {
  const totals: Fence['totals'] = {};
  for (const pid of folder.pidsWith('tally')) {
    const rows = readFileSync(folder.file('tally', pid));
    for (let at = 0; at + ROW_SIZE <= rows.length; at += ROW_SIZE) {
      const name = rows.toString('latin1', at, at + NAME_SIZE).replaceAll('\0', '');
      const [count, bytes] = [rows.readBigUInt64LE(at + NAME_SIZE), rows.readBigUInt64LE(at + NAME_SIZE + 8)];
      if (bytes === 0n) continue;
      const total = (totals[name] ??= { count: 0, bytes: 0 });
      total.count += Number(count);
      total.bytes += Number(bytes);
    }
  }
  return totals;
}

export function readFence(mode: FenceMode, folder: RunFolder): Fence {
  const damage = examineDamage(folder.pidsWith('damage').map((pid) => folder.file('damage', pid)));
  return { mode, damage, totals: totalsIn(folder) };
}

export function didFenceWork(folder: RunFolder, warn: (warning: string) => void): boolean {
  const [unfenced, failed] = [folder.firstEntry('unfenced'), folder.firstEntry('pattern')];
  if (unfenced)
    warn(
      `the fence could not start in process ${unfenced.pid}. It needs some free memory on the GPU, no ulimit -v, and a driver that can compile PTX.`,
    );
  if (failed)
    warn(
      `the fence's own kernel failed with status ${failed.number} in process ${failed.pid}, so it may have missed writes`,
    );
  return !unfenced && !failed;
}
