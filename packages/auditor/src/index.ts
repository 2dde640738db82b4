export { audit } from './audit.ts';
export { Baseline } from './baseline.ts';
export type { Finding, Remark } from './finding.ts';
export { FORMATS } from './report/formats.ts';
export { formatJson } from './report/json.ts';
export { formatSarif } from './report/sarif.ts';
export { describeRemark, formatText, summarise } from './report/text.ts';
export { RULES } from './rules/index.ts';
export { type AuditRequest, type AuditRun, runAudit } from './run-audit.ts';
