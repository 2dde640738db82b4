import path from 'node:path';
import { count, printable } from '@cuguard/core';
import type { Audit } from '../audit.ts';
import type { Finding, Remark } from '../finding.ts';

/** Relative, with forward slashes. */
export function nameOf(file: string, cwd: string): string {
  return path.relative(cwd, file).replaceAll(path.sep, '/') || '.';
}

function describe({ rule, level, file, line, column, message, excerpt, declined }: Finding, cwd: string): string {
  const shown = (text: string) => printable(text.replaceAll('\t', '    '));
  const indent = shown(excerpt.text.slice(0, excerpt.from)).length;
  const width = shown(excerpt.text.slice(excerpt.from, excerpt.to)).length;
  const number = String(line).padStart(5);
  const margin = ' '.repeat(number.length);
  return [
    printable(`${nameOf(file, cwd)}:${line}:${column}: ${level}: ${message} [${rule}]`),
    `${number} | ${shown(excerpt.text)}`,
    `${margin} | ${' '.repeat(indent)}${'^'.padEnd(width, '~')}`,
    ...(declined ? [`${margin} = not fixed: ${printable(declined)}`] : []),
  ].join('\n');
}

export function describeRemark({ file, line, reason }: Remark, label: string, cwd: string): string {
  return printable(`${nameOf(file, cwd)}:${line}: ${label}: ${reason}`);
}

export function summarise({ findings, unreadable, files, counts }: Audit): string {
  const errors = findings.filter(({ level }) => level === 'error').length;
  const parts = [
    findings.length > 0 ? `${count(errors, 'error')} and ${count(findings.length - errors, 'warning')}` : 'no findings',
    counts.suppressed > 0 && `${counts.suppressed} suppressed`,
    counts.accepted > 0 && `${counts.accepted} in the baseline`,
  ].filter(Boolean);
  const read = `Read ${count(files.length, 'file')}, with ${count(counts.calls, 'call')} and ${count(counts.launches, 'launch', 'launches')}`;
  return `${read}: ${parts.join(', ')}.${unreadable.length > 0 ? ` ${count(unreadable.length, 'place')} could not be read, and may hold more.` : ''}`;
}

export function formatText({ findings, unreadable }: Audit, cwd: string): string {
  const lines = [
    ...findings.map((finding) => describe(finding, cwd)),
    ...unreadable.map((each) => describeRemark(each, 'unreadable', cwd)),
  ];
  return lines.map((line) => `${line}\n`).join('');
}
