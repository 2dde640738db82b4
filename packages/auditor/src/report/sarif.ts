import { createHash } from 'node:crypto';
import { pathToFileURL } from 'node:url';
import { packageVersion } from '@cuguard/core';
import type { Audit } from '../audit.ts';
import { remember } from '../maps.ts';
import { RULES } from '../rules/index.ts';
import { fullMessage } from './json.ts';
import { lineHashesOf } from './line-hashes.ts';
import { nameOf } from './text.ts';

const ROOT = '%SRCROOT%';

// Code scanning shows results and hides notifications, so what could not be read is both.
const DESCRIPTORS = [
  ...RULES,
  { id: 'unreadable', level: 'warning', summary: 'Code could not be read, so it was not audited.' },
].map(({ id, level, summary }) => ({ id, shortDescription: { text: summary }, defaultConfiguration: { level } }));

/** In a message, a bracket would start a link and a brace a placeholder. */
const messageOf = (text: string) => ({ text: text.replace(/[[\]\\]/g, '\\$&').replace(/[{}]/g, '$&$&') });

export function formatSarif({ findings, unreadable }: Audit, cwd: string): string {
  const locate = (file: string, region: object) => {
    const uri = nameOf(file, cwd).split('/').map(encodeURIComponent).join('/');
    return [{ physicalLocation: { artifactLocation: { uri, uriBaseId: ROOT }, region } }];
  };
  const lineHashes = new Map<string, string[]>();
  const occurrences = new Map<string, number>();
  const result = (id: string, file: string, region: { startLine: number }, text: string, identity: string) => {
    const ruleIndex = DESCRIPTORS.findIndex((each) => each.id === id);
    const hash = createHash('sha256')
      .update(JSON.stringify([id, nameOf(file, cwd), identity]))
      .digest('hex')
      .slice(0, 16);
    occurrences.set(hash, (occurrences.get(hash) ?? 0) + 1);
    return {
      ruleId: id,
      ruleIndex,
      level: DESCRIPTORS[ruleIndex]?.defaultConfiguration.level,
      message: messageOf(text),
      locations: locate(file, region),
      partialFingerprints: {
        primaryLocationLineHash: remember(lineHashes, file, () => lineHashesOf(file))[region.startLine - 1],
        'cuguard/v1': `${hash}:${occurrences.get(hash)}`,
      },
    };
  };
  const found = findings.map((finding) => {
    const { rule, file, line, column, excerpt, within, code } = finding;
    const region = { startLine: line, startColumn: column, endColumn: column + excerpt.to - excerpt.from };
    return result(rule, file, region, fullMessage(finding), `${within} ${code}`);
  });
  const unread = unreadable.map(({ file, line, reason }) =>
    result('unreadable', file, { startLine: line }, reason, reason),
  );
  const run = {
    tool: { driver: { name: 'cuguard', version: packageVersion(), rules: DESCRIPTORS } },
    originalUriBaseIds: { [ROOT]: { uri: pathToFileURL(cwd).href.replace(/\/?$/, '/') } },
    columnKind: 'utf16CodeUnits',
    invocations: [
      {
        executionSuccessful: true,
        toolExecutionNotifications: unread.map(({ level, message, locations }) => ({ level, message, locations })),
      },
    ],
    results: [...found, ...unread],
  };
  const $schema = 'https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json';
  return `${JSON.stringify({ $schema, version: '2.1.0', runs: [run] }, null, 2)}\n`;
}
