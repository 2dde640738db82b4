export { blankAllButCode } from './blanking.ts';
export { readEnum } from './enums.ts';
export { type HeaderFunction, type Signature, readFunctions } from './functions.ts';
export type { Parameter } from './parameters.ts';
export type { Namespace } from './scopes.ts';
export type { KernelDeclaration, KernelsRead } from './kernels.ts';
export { type Expand, type SourceFile, readSourceFile } from './source-file.ts';
