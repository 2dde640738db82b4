import { execFileSync } from 'node:child_process';
import path from 'node:path';

// Tests spawn the bundled command, so it must match the source.
export function setup() {
  execFileSync(process.execPath, [path.join(import.meta.dirname, '../bundle.js')], { stdio: 'inherit' });
}
