export { POOLS_SCRIPT, compileLibrary, compileStarter, prepareLibrary } from './build.ts';
