export { type Catalog, type Status, readCatalog } from './catalog.ts';
export { type Toolkit, findToolkit, requireHostCompiler } from './toolkit.ts';
