import { readFileSync } from 'node:fs';
import path from 'node:path';
import { audit } from '@cuguard/auditor';
import { applyPlan, changeFor } from '@cuguard/core';
import { scratch } from '@cuguard/tools/testing';
import { expect } from 'vitest';

/** A text is a file named a.cu. */
const asFiles = (fixture) => (typeof fixture === 'string' ? { 'a.cu': fixture } : fixture);

export const inFunction = (statements) => `void run(float* p, int n, cudaStream_t s) {\n${statements}\n}\n`;

export function auditOf(fixture, options) {
  return audit({ cwd: scratch(asFiles(fixture)), ...options });
}

/** Asserts that a fixture has the findings that it marks, each as «rule» just before its place, and nothing else. */
export function expectMarked(fixture, options) {
  const marked = [];
  const files = Object.entries(asFiles(fixture)).map(([name, text]) => {
    for (const { 1: rule, index } of text.matchAll(/«([\w-]+)»/g)) {
      const lines = text.slice(0, index).replace(/«.*?»/g, '').split('\n');
      marked.push(`${name}:${lines.length}:${lines.at(-1).length + 1} ${rule}`);
    }
    return [name, text.replace(/«.*?»/g, '')];
  });
  const cwd = scratch(Object.fromEntries(files));
  const result = audit({ cwd, ...options });
  const found = result.findings.map(
    ({ file, line, column, rule }) => `${path.relative(cwd, file)}:${line}:${column} ${rule}`,
  );
  expect(found.sort()).toEqual(marked.sort());
  expect(result.unreadable).toEqual([]);
  return result;
}

export function fixIn(cwd, options) {
  const result = audit({ cwd, fix: true, ...options });
  applyPlan({ root: cwd, changes: result.edits.map((edit) => changeFor(cwd, edit)) });
  return result;
}

/** Asserts that --fix inserts what a fixture has in ⟦brackets⟧ and nothing else, and that a second run has no edit. */
export function expectFixed(fixture, options) {
  const files = Object.entries(asFiles(fixture));
  const cwd = scratch(Object.fromEntries(files.map(([name, text]) => [name, text.replace(/⟦[^]*?⟧/g, '')])));
  const result = fixIn(cwd, options);
  for (const [name, text] of files) expect(readFileSync(path.join(cwd, name), 'utf8')).toBe(text.replace(/[⟦⟧]/g, ''));
  expect(audit({ cwd, fix: true, ...options }).edits).toEqual([]);
  return result;
}
