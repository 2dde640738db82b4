export { type Outcome, type RunOptions, runWatched } from './run.ts';
