import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { cuguard, scratch } from '@cuguard/tools/testing';
import { format } from 'prettier';
import { expect, test } from 'vitest';

test('a schema that prettier has rewritten is up to date, and one with another value is edited', async () => {
  const cwd = scratch({ 'cuguard.json': '{ "libraries": [] }' });
  const file = path.join(cwd, 'include/cuguard/cuguard.schema.json');
  expect(cuguard(['generate'], { cwd }).exit).toBe(0);
  const formatted = await format(readFileSync(file, 'utf8'), { parser: 'json', useTabs: true });
  expect(formatted).not.toContain('{ "$comment"');

  writeFileSync(file, formatted);
  expect(cuguard(['generate', '--check'], { cwd }).exit).toBe(0);
  writeFileSync(file, formatted.replace('"throw"', '"ignore"'));
  expect(cuguard(['generate'], { cwd })).toMatchObject({
    exit: 2,
    stderr: expect.stringContaining('was edited after cuguard wrote it'),
  });
});
