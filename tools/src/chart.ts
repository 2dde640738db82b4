// Draws the chart of docs/benchmarks.md from a file that holds what `npm run bench -- templates` printed.
import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { InputError, packageRoot, readText } from '@cuguard/core';
import { drawGuardCosts } from './bench/draw.ts';
import { runTool } from './run-tool.ts';

await runTool(() => {
  const [, , file] = process.argv;
  if (!file) throw new InputError('usage: npm run chart -- FILE');
  writeFileSync(path.join(packageRoot, 'docs/guard-costs.svg'), drawGuardCosts(readText(file, 1)));
});
