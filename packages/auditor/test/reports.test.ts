import { readFileSync } from 'node:fs';
import path from 'node:path';
import { audit, formatJson, formatSarif, formatText } from '@cuguard/auditor';
import { packageRoot } from '@cuguard/core';
import { scratch } from '@cuguard/tools/testing';
import addFormats from 'ajv-formats';
import Ajv from 'ajv/dist/2020.js';
import { expect, test } from 'vitest';

const FILE = 'my src/é#1.cu';
const cwd = scratch({
  [FILE]:
    'void f() {\n\tcudaFree(p); /* \x1b[2J */\n\tall[0]<<<1, 1>>>();\n}\n__global__ void k() { if (threadIdx.x) __syncthreads(); }\n',
  'open.cu': 'void f() {',
});
const result = audit({ cwd });

test('text is as a compiler gives it, and cannot steer a terminal', () => {
  const lines = formatText(result, cwd).trimEnd().split('\n');
  expect(lines.slice(0, 3)).toEqual([
    `${FILE}:2:2: error: the status of cudaFree is discarded [unchecked-call]`,
    '    2 |     cudaFree(p); /* \\x1b[2J */',
    '      |     ^~~~~~~~~~~',
  ]);
  expect(lines[6]).toMatch(/:5:40: warning: .* \[divergent-barrier\]$/);
  expect(lines.at(-1)).toBe('open.cu:1: unreadable: this "{" has no partner');
});

test('JSON has the documented keys and no others', () => {
  const { findings, ...rest } = JSON.parse(formatJson(result, cwd));
  expect(findings[0]).toEqual({
    rule: 'unchecked-call',
    file: FILE,
    line: 2,
    column: 2,
    message: 'the status of cudaFree is discarded',
  });
  expect(rest).toEqual({ version: 1, unreadable: [{ file: 'open.cu', line: 1, reason: 'this "{" has no partner' }] });
});

test('SARIF is valid by its schema, and points at the files', () => {
  const schema = path.join(packageRoot, 'node_modules/@microsoft/sarif-multitool-ts/assets/sarif-2.1.0.schema.json');
  const validate = addFormats(new Ajv({ strict: false, unicodeRegExp: false })).compile(
    JSON.parse(readFileSync(schema, 'utf8')),
  );
  const log = JSON.parse(formatSarif(result, cwd));
  const clean = JSON.parse(formatSarif(audit({ cwd: scratch({ 'a.cu': '' }) }), cwd));
  for (const each of [log, clean]) expect(validate(each) || validate.errors).toBe(true);
  expect(validate({ ...log, runs: [{ ...log.runs[0], results: [{ ruleId: 'a' }] }] })).toBe(false);

  const [{ results, tool, originalUriBaseIds }] = log.runs;
  expect(results.map(({ ruleIndex, level }) => `${tool.driver.rules[ruleIndex].id} ${level}`)).toEqual([
    'unchecked-call error',
    'unchecked-launch error',
    'divergent-barrier warning',
    'unreadable warning',
  ]);
  const { artifactLocation, region } = results[0].locations[0].physicalLocation;
  const text = readFileSync(new URL(artifactLocation.uri, originalUriBaseIds[artifactLocation.uriBaseId].uri), 'utf8');
  expect(text.split('\n')[region.startLine - 1].slice(region.startColumn - 1, region.endColumn - 1)).toBe(
    'cudaFree(p)',
  );
  expect(results[1].message.text).toContain(String.raw`all\[0\]`);
});

// The expected values are what GitHub's upload-sarif action computes for these files.
test.each(['\n', '\r\n'])('SARIF has the fingerprint that GitHub reads, with %j for line ends', (end) => {
  const line = `void f() {\tcudaFree(p); } // größe ${'-'.repeat(90)}${end}`;
  const folder = scratch({ 'a.cu': `${line}${line}void g() { cudaFree(q); }` });
  const [{ results }] = JSON.parse(formatSarif(audit({ cwd: folder }), folder)).runs;
  expect(results.map(({ partialFingerprints }) => partialFingerprints.primaryLocationLineHash)).toEqual([
    '2941d8e45a0c4025:1',
    '2941d8e45a0c4025:2',
    'a4b05cc88f6ffe01:1',
  ]);
});
