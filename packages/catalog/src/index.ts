export { type Catalog, type Library, loadCatalog } from './catalog.ts';
export { type CMakeCommand, readCommands } from './cmake-commands.ts';
export { findHeaders, hasLibrary, readLibrary } from './headers.ts';
export { LIBRARIES, LIBRARY_NAMES } from './libraries.ts';
export { mergeReleases, splitReleases } from './merge.ts';
export { type ApiFunction, type Versions } from './model.ts';
export { type Creator, type Owner, findOwners, isCreator, isDestroyer } from './owners.ts';
export { SNAPSHOT_FOLDER, formatSnapshot, readSnapshot } from './snapshot.ts';
export {
  DRIVER_FILES,
  OLDEST_CMAKE,
  OLDEST_CUDA,
  findCxxName,
  findToolkit,
  requireCxxCompiler,
  requireHostCompiler,
  whyNoToolkit,
} from './toolkit.ts';
export { statusFunctions } from './status-functions.ts';
