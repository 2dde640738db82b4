export { type GenerateOptions, type GenerateResult, generate } from './generate.ts';
export { DEFAULT_PREFIX, renderHeaders, withPrefix } from './headers.ts';
export { DEFAULT_OUT } from './options.ts';
export { normalise } from './stamp.ts';
