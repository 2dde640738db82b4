import { readFileSync } from 'node:fs';
import path from 'node:path';
import { packageRoot } from '@cuguard/core';
import { ESLint } from 'eslint';
import { globSync } from 'tinyglobby';
import ts from 'typescript';
import { expect, test } from 'vitest';

const eslint = new ESLint({ cwd: packageRoot, ruleFilter: ({ ruleId }) => ruleId.startsWith('no-restricted-') });

async function problemsIn(name, code) {
  const [{ messages }] = await eslint.lintText(code, { filePath: `packages/${name}/src/index.ts` });
  return messages.map(({ message }) => message).join('\n');
}

test.for([
  ['core', "import '@cuguard/catalog';", 'core may import only'],
  ['catalog', "export * from '@cuguard/generator';", 'catalog may import only'],
  ['generator', "await import('@cuguard/cli');", 'generator may import only'],
  ['cli', "import '@cuguard/core/src/errors.ts';", 'only the index'],
  ['catalog', "import '../../core/src/index.ts';", 'by its name'],
  ['generator', 'process.exit(1);', 'Only the cli'],
])('lint refuses, in %s: %s', async ([name, code, message]) => {
  expect(await problemsIn(name, code)).toContain(message);
});

test('lint lets imports point down', async () => {
  expect(await problemsIn('generator', "import '@cuguard/catalog'; await import('@cuguard/core');")).toBe('');
});

/** The files of one import cycle, or undefined if there is none. Imports of types count too. */
function findCycle(files, read) {
  const cleared = new Set();
  const visit = (file, way) => {
    if (way.includes(file)) return [...way.slice(way.indexOf(file)), file];
    if (cleared.has(file)) return undefined;
    for (const { fileName } of ts.preProcessFile(read(file)).importedFiles) {
      const cycle = /^\..*\.ts$/.test(fileName) && visit(path.join(path.dirname(file), fileName), [...way, file]);
      if (cycle) return cycle;
    }
    cleared.add(file);
  };
  return files.map((file) => visit(file, [])).find(Boolean);
}

test('no source file imports itself through others', () => {
  const knot = { 'a.ts': "import './b.ts';", 'b.ts': "import type { A } from './a.ts';" };
  expect(findCycle(['a.ts'], (file) => knot[file])).toEqual(['a.ts', 'b.ts', 'a.ts']);
  const sources = globSync('{packages/*,tools}/src/**/*.ts', { cwd: packageRoot });
  expect(sources).toContain('packages/auditor/src/analysis/events.ts');
  expect(findCycle(sources, (file) => readFileSync(path.join(packageRoot, file), 'utf8'))).toBeUndefined();
});
