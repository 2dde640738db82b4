// The page of rules says what the audit does: each example is audited as a file of its own.
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { RULES } from '@cuguard/auditor';
import { packageRoot } from '@cuguard/core';
import { describe, expect, test } from 'vitest';
import { auditOf } from './support.ts';

const page = readFileSync(path.join(packageRoot, 'docs/audit-rules.md'), 'utf8');
const sections = new Map(
  page
    .split(/^## /m)
    .slice(1)
    .map((text) => [/^`(.*)`\n/.exec(text)?.[1], text]),
);

test('the page has a section for each rule, and no other', () => {
  expect([...sections.keys()]).toEqual(RULES.map(({ id }) => id));
});

describe.for(RULES)('the section on $id', ({ id, level }) => {
  const section = sections.get(id) ?? '';
  const blocks = [...section.matchAll(/^(.*)\n\n```cpp\n([^]*?)^```/gm)];
  const [wrong, right] = blocks.map(([, , code]) => code);

  test('shows wrong code, then right code', () => {
    expect(blocks.map(([, label]) => label)).toEqual(['Wrong:', 'Right:']);
  });

  test("has wrong code that gets this rule's finding, and no other", () => {
    expect(auditOf(wrong)).toMatchObject({ findings: [{ rule: id }], unreadable: [] });
  });

  test('has right code that gets no finding', () => {
    expect(auditOf(right)).toMatchObject({ findings: [], unreadable: [], counts: { suppressed: 0 } });
  });

  test('gives the level, and says whether --fix mends the wrong code', () => {
    const isMended = auditOf(wrong, { fix: true }).edits.length > 0;
    const label = { error: 'Error', warning: 'Warning' }[level];
    expect(section).toContain(`\n${label}. \`--fix\` ${isMended ? 'mends' : 'does not mend'} it`);
  });
});
