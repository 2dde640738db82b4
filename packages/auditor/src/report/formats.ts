import { formatJson } from './json.ts';
import { formatSarif } from './sarif.ts';
import { formatText } from './text.ts';

export const FORMATS = { text: formatText, json: formatJson, sarif: formatSarif };
