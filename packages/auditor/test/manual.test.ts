// The page of rules says what the audit does: each example is audited as a file of its own.
import { RULES } from '@cuguard/auditor';
import { codeBlocks, readPage } from '@cuguard/tools/testing';
import { describe, expect, test } from 'vitest';
import { auditOf } from './support.ts';

const sections = new Map(
  readPage('docs/audit-rules.md')
    .split(/^## /m)
    .slice(1)
    .map((text) => [/^`(.*)`\n/.exec(text)?.[1], text]),
);

test('the page has a section for each rule, and no other', () => {
  expect([...sections.keys()]).toEqual(RULES.map(({ id }) => id));
});

describe.for(RULES)('the section on $id', ({ id, level }) => {
  const section = sections.get(id) ?? '';
  const [wrong, right] = codeBlocks(section).map(({ code }) => code);

  test('shows wrong code, then right code', () => {
    expect(section.match(/^.*(?=\n\n```cpp$)/gm)).toEqual(['Wrong:', 'Right:']);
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
