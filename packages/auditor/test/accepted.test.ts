import { cpSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { Baseline, audit } from '@cuguard/auditor';
import { scratch } from '@cuguard/tools/testing';
import { describe, expect, test } from 'vitest';
import { expectMarked, fixIn, inFunction } from './support.ts';

const U = '«unchecked-call»';

describe('a comment suppresses', () => {
  test.each([
    ['its own line', `cudaFree(p); // cuguard-ignore\n${U}cudaFree(p);`],
    ['the next line, if it stands alone', `// cuguard-ignore unchecked-call: may fail\ncudaFree(p);\n${U}cudaFree(p);`],
    ['a statement from any of its lines', 'cudaMemset(p,\n0, 4); /* cuguard-ignore -- best effort */'],
    [
      'only the rules that it names',
      `k<<<1, 1>>>(); ${U}cudaFree(p); // cuguard-ignore unchecked-launch, broken-check`,
    ],
    ['a whole file', 'cudaFree(p);\n«unchecked-launch»k<<<1, 1>>>();\n// cuguard-ignore-file unchecked-call'],
    ['a check at its definition', '// cuguard-ignore broken-check\n#define CHECK(x) x;\nCHECK(cudaFree(p))'],
  ])('%s', (_, statements) => {
    expect(expectMarked(inFunction(statements)).counts.suppressed).toBe(1);
  });

  test('nothing from a string, from prose or with a misspelt rule', () => {
    const lines = ['puts("// cuguard-ignore");', '// see cuguard-ignore', '// cuguard-ignore uncheked-call'];
    const { warnings } = expectMarked(inFunction(lines.map((line) => `${U}cudaFree(p); ${line}`).join('\n')));
    expect(warnings).toMatchObject([{ line: 4, reason: expect.stringContaining('uncheked-call, which is no rule') }]);
  });
});

describe('a baseline', () => {
  const BEFORE = 'void a() { cudaFree(p); }\nvoid b() { k<<<1, 1>>>(p); }\n';

  function withBaseline(files) {
    const cwd = scratch(files);
    const file = path.join(cwd, 'baseline.json');
    const { findings, unreadable } = audit({ cwd });
    writeFileSync(
      file,
      new Baseline(file, true).updated([...findings, ...unreadable], () => true),
    );
    return cwd;
  }
  const open = (cwd) => new Baseline(path.join(cwd, 'baseline.json'), false);

  test.each([
    [
      'moved lines and new spacing',
      '\n\nvoid b() {\r\n  k <<< 1,1 >>> ( p /* it */ );\r\n}\nvoid a() { cudaFree(p); }',
      [],
    ],
    ['a move to another function', 'void c() { cudaFree(p); k<<<1, 1>>>(p); }', []],
    ['a twin in a new function', `void c() { cudaFree(p); }\n${BEFORE}`, [1]],
    ['a second in the same function', 'void a() { cudaFree(p);\ncudaFree(p); }', [2]],
    ['a changed call', 'void a() { cudaFree(q); }', [1]],
  ])('after %s leaves the lines %#', (_, text, lines) => {
    const cwd = withBaseline({ 'a.cu': BEFORE });
    writeFileSync(path.join(cwd, 'a.cu'), text);
    expect(audit({ cwd, baseline: open(cwd) }).findings.map(({ line }) => line)).toEqual(lines);
  });

  test('works in another checkout, from another folder, and keeps --fix from what it accepts', () => {
    const copy = scratch();
    cpSync(withBaseline({ 'src/a.cu': BEFORE }), copy, { recursive: true });
    expect(fixIn(path.join(copy, 'src'), { baseline: open(copy) })).toMatchObject({
      fails: false,
      edits: [],
      counts: { accepted: 2 },
    });
  });

  test('can accept unreadable code, which is still listed', () => {
    const cwd = withBaseline({ 'a.cu': 'void f() {' });
    expect(audit({ cwd, baseline: open(cwd) })).toMatchObject({ fails: false, unreadable: [{ line: 1 }] });
  });

  test('an update keeps the entries of files that were not audited, while those exist', () => {
    const cwd = withBaseline({ 'a.cu': BEFORE, 'b.cu': BEFORE, 'c.cu': BEFORE });
    rmSync(path.join(cwd, 'c.cu'));
    const { accepted } = JSON.parse(open(cwd).updated([], (file) => file.endsWith('a.cu')));
    expect(accepted.map(({ file }) => file)).toEqual(['b.cu', 'b.cu']);
  });

  test('of version 1 opens', () => {
    const stored =
      '\uFEFF{"version": 1, "accepted": [\r\n{"file":"a.cu","rule":"unchecked-call","within":"a","code":"cudaFree(p)"},\r\n{"file":"a.cu","rule":"unchecked-launch","within":"b","code":"k<<<1,1>>>(p)"}]}';
    const cwd = scratch({ 'a.cu': BEFORE, 'baseline.json': stored });
    expect(audit({ cwd, baseline: open(cwd) })).toMatchObject({ findings: [], counts: { accepted: 2 } });
  });

  test.each([
    ['{', /not JSON/],
    ['{"version": 2}', /needs a newer cuguard/],
    ['{"version": 1, "findings": []}', /accepted is missing or wrong/],
    ['{"version": 1, "accepted": [{"file": 1}]}', /accepted\.0\.rule/],
  ])('%s is refused, even for an update', (stored, message) => {
    expect(() => new Baseline(path.join(scratch({ 'b.json': stored }), 'b.json'), true)).toThrow(message);
  });
});
