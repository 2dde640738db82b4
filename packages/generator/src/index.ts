export { type GenerateOptions, type GenerateResult, generate } from './generate.ts';
export { renderHeaders } from './headers.ts';
