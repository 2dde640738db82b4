export { type Enumerator, readEnum } from './enums.ts';
