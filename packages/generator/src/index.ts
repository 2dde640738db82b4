export { type GenerateOptions, type GenerateResult, generate } from './generate.ts';
export { withPrefix } from './headers.ts';
export { renderProject } from './render-all.ts';
export { normalise } from './stamp.ts';
