export { type GenerateOptions, type GenerateResult, generate } from './generate.ts';
export { renderHeaders, withPrefix } from './headers.ts';
export { normalise } from './stamp.ts';
