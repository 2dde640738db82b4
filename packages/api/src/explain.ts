import path from 'node:path';
import { InputError } from '@cuguard/core';
import { explainPaths, explainText } from '@cuguard/postmortem';
import { requireOptions, workingFolder } from './options.ts';
import type * as Public from './public.d.ts';
import { messagesOf } from './results.ts';

export async function explain(options: Public.ExplainOptions): Promise<Public.ExplainResult> {
  requireOptions(options, { cwd: 'string', text: 'string', paths: 'list of strings' });
  const { text, paths = [] } = options;
  if ((text !== undefined) === paths.length > 0)
    throw new InputError('give either the option text or the option paths');
  if (paths.includes('')) throw new InputError('the option paths has an empty name');
  const cwd = workingFolder(options.cwd);
  const explanation = await (text === undefined
    ? explainPaths(paths.map((each) => path.resolve(cwd, each)))
    : explainText(text));
  return { text: explanation.text, warnings: messagesOf(...explanation.warnings) };
}
