export { explain } from './explain.ts';
export { type Explanation } from './explanation.ts';
export { readStream } from './read-stream.ts';
