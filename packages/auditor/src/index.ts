export { type Audit, type AuditOptions, audit } from './audit.ts';
export { Baseline } from './baseline.ts';
export { formatJson } from './report/json.ts';
export { formatSarif } from './report/sarif.ts';
export { describeRemark, formatText, nameOf, summarise } from './report/text.ts';
export { RULES } from './rules/index.ts';
