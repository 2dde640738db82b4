import { packageRoot } from '@cuguard/core';
import { ESLint } from 'eslint';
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
