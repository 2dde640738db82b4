import { generate as run } from '@cuguard/generator';
import { requireTypes } from './options.ts';
import type * as Public from './public.d.ts';

export function generate(options: Public.GenerateOptions): Promise<Public.GenerateResult> {
  // The other options are settings, which are checked where they meet cuguard.json.
  requireTypes(options, { cwd: 'string', config: 'string', check: 'boolean', dryRun: 'boolean' });
  return run(options, (key) => `the option ${key}`);
}
