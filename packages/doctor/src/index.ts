export { gatherFacts } from './gather/index.ts';
export { diagnose, hasErrors } from './judge/index.ts';
export { FINDING_IDS } from './wording/findings.ts';
export { formatJson } from './wording/json.ts';
export { formatText } from './wording/text.ts';
