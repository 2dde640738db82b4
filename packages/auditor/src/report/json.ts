import type { Audit } from '../audit.ts';
import type { Finding } from '../finding.ts';
import { nameOf } from './text.ts';

const VERSION = 1;

export function fullMessage({ message, declined }: Finding): string {
  return declined ? `${message} (not fixed: ${declined})` : message;
}

export function formatJson({ findings, unreadable }: Audit, cwd: string): string {
  const report = {
    version: VERSION,
    findings: findings.map((finding) => {
      const { rule, file, line, column } = finding;
      return { rule, file: nameOf(file, cwd), line, column, message: fullMessage(finding) };
    }),
    unreadable: unreadable.map(({ file, line, reason }) => ({ file: nameOf(file, cwd), line, reason })),
  };
  return `${JSON.stringify(report, null, 2)}\n`;
}
