export { type Outcome, runWatched } from './run.ts';
