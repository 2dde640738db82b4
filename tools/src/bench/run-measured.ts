import path from 'node:path';
import { captureOutput, packageRoot } from '@cuguard/core';

export const CUGUARD = path.join(packageRoot, 'dist/cuguard.js');
const PRINT_MEMORY = 'data:text/javascript,process.on("exit",()=>console.log(process.resourceUsage().maxRSS))';

/** Runs the command, and gives its peak memory in megabytes. */
export function runMeasured(cwd: string, args: string[]): number {
  const output = captureOutput(
    { program: process.execPath, args: ['--import', PRINT_MEMORY, CUGUARD, ...args], cwd },
    'run cuguard',
  );
  return Number(/(\d+)\s*$/.exec(output)?.[1]) / 1000;
}
